__global__ void some_lanes() {
    if (threadIdx.x < 16)  // also divergent-barrier
        __syncthreads();  // error divergent-barrier: only 16 of the block's 32 threads
}

__global__ void some_warps() {
    for (int i = 0; i < threadIdx.x / 32; i++)  // also divergent-barrier
        __syncthreads();  // error divergent-barrier: thread 32 of block 0 waits here, and thread 0 takes another branch
}

__global__ void two_barriers() {
    if (threadIdx.x < 32)
        __syncthreads();  // error divergent-barrier: thread 32 waits at a barrier on line 15
    else
        __syncthreads();  // also divergent-barrier
}

__global__ void early_return(int n) {
    if (threadIdx.x >= n) return;  // also divergent-barrier
    __syncthreads();  // warning divergent-barrier: thread 40 returns
}

__global__ void whole_blocks() {
    if (blockIdx.x == 1) return;
    if (__syncthreads_count(threadIdx.x % 2) != 32) printf("miscounted\n");
}

int main() {
    some_lanes<<<1, 32>>>();
    some_warps<<<1, 64>>>();
    two_barriers<<<1, 64>>>();
    early_return<<<1, 64>>>(40);
    whole_blocks<<<2, 64>>>();
}
