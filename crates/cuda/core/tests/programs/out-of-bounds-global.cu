__global__ void add_one(float* x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // error out-of-bounds: thread 36 of block 1 writes `x[100]`
}

int main() {
    float* x;
    cudaMalloc(&x, 100 * sizeof(float));  // also out-of-bounds
    add_one<<<2, 64>>>(x);
}
