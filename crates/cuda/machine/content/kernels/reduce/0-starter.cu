// Each thread adds its value straight to the sum. An atomic loses no update, but all four million of
// them are to one address, and take turns.

constexpr int THREADS = 256;

__global__ void reduce(const float* input, float* sum, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        atomicAdd(sum, input[i]);
    }
}

void solve(const float* input, float* sum, int n) {
    reduce<<<(n + THREADS - 1) / THREADS, THREADS>>>(input, sum, n);
}
