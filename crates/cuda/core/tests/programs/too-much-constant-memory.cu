__constant__ float first[10000];
__constant__ float second[10000];  // error limit: `__constant__` variables take more than 64 KiB

__global__ void add(float* x) { *x = first[0] + second[0]; }

int main() { add<<<1, 1>>>(nullptr); }
