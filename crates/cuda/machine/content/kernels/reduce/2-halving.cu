// The tree folds the upper half of the values onto the lower half. The threads that still work are
// neighbours, so whole warps drop out, and those that are left have all their lanes in use.

constexpr int THREADS = 512;

__global__ void reduce(const float* input, float* sum, int n) {
    __shared__ float partial[THREADS];
    int thread = threadIdx.x;
    int i = blockIdx.x * THREADS + thread;
    partial[thread] = i < n ? input[i] : 0.0f;
    __syncthreads();

    for (int stride = THREADS / 2; stride > 0; stride /= 2) {
        if (thread < stride) {
            partial[thread] += partial[thread + stride];
        }
        __syncthreads();
    }
    if (thread == 0) {
        atomicAdd(sum, partial[0]);
    }
}

void solve(const float* input, float* sum, int n) {
    reduce<<<(n + THREADS - 1) / THREADS, THREADS>>>(input, sum, n);
}
