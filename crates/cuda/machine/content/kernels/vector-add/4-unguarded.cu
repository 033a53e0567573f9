// One thread for each value, with a mistake. The number of blocks is rounded up, so there are more
// threads than values.

constexpr int THREADS = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

void solve(const float* a, const float* b, float* c, int n) {
    int blocks = (n + THREADS - 1) / THREADS;
    add<<<blocks, THREADS>>>(a, b, c, n);
}
