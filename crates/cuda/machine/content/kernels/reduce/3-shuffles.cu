// A warp adds up its own values by shuffles, which pass them from register to register. Only one
// total for each warp goes through shared memory, and the block waits at one barrier.

constexpr int THREADS = 512;
constexpr int WARPS = THREADS / 32;

// Gives lane 0 the sum of `value` over its warp.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value += __shfl_down_sync(0xffffffff, value, offset);
    }
    return value;
}

__global__ void reduce(const float* input, float* sum, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    float total = i < n ? input[i] : 0.0f;

    __shared__ float warp_totals[WARPS];
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    total = warp_sum(total);
    if (lane == 0) {
        warp_totals[warp] = total;
    }
    __syncthreads();

    if (warp == 0) {
        total = warp_sum(lane < WARPS ? warp_totals[lane] : 0.0f);
        if (lane == 0) {
            atomicAdd(sum, total);
        }
    }
}

void solve(const float* input, float* sum, int n) {
    reduce<<<(n + THREADS - 1) / THREADS, THREADS>>>(input, sum, n);
}
