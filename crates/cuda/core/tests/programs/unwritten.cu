__global__ void gather(int* x, int* y) {
    __shared__ int tile[64];  // also unwritten-read
    if (blockIdx.x == 0 || threadIdx.x < 60) tile[threadIdx.x] = 1;
    __syncthreads();
    int total = tile[63 - threadIdx.x];  // warning unwritten-read: thread 0 of block 1 reads `tile[63]`
    total += x[threadIdx.x];  // warning unwritten-read: thread 40 of block 0 reads `x[40]`
    y[64 * blockIdx.x + threadIdx.x] = total;
}

int main() {
    int *x, *y;
    cudaMalloc(&x, 256);  // also unwritten-read
    cudaMalloc(&y, 512);
    cudaMemset(x, 0, 160);
    gather<<<2, 64>>>(x, y);
}
