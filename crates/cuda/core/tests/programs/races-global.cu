__global__ void plain_sum(int* sum) {
    if (threadIdx.x == 0) *sum += 1;  // error race: thread 0 of block 1 reads `sum[0]` on line 2, and thread 0 of block 0 writes it
}

__global__ void late_clearing(int* sum) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *sum = 0;  // also race
    __syncthreads();
    atomicAdd(sum, 1);  // error race: of block 1 atomically updates
}

__global__ void one_place(int* sum) {
    *sum = threadIdx.x;  // error race: a race on global memory
}

int main() {
    int* sum;
    cudaMalloc(&sum, 4);
    cudaMemset(sum, 0, 4);
    plain_sum<<<2, 32>>>(sum);
    late_clearing<<<2, 32>>>(sum);
    one_place<<<1, 32>>>(sum);
}
