// Each block adds up its values in shared memory, as a tree: pairs, then pairs of pairs, and so on.
// One thread then adds the block's total to the sum.

constexpr int THREADS = 512;

__global__ void reduce(const float* input, float* sum, int n) {
    __shared__ float partial[THREADS];
    int thread = threadIdx.x;
    int i = blockIdx.x * THREADS + thread;
    partial[thread] = i < n ? input[i] : 0.0f;
    __syncthreads();

    for (int stride = 1; stride < THREADS; stride *= 2) {
        if (thread % (2 * stride) == 0) {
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
