// Each thread adds up many values by itself before the tree begins. Its loads do not depend on one
// another, so they are all in flight at once, and there are far fewer trees and atomics.

constexpr int THREADS = 512;
constexpr int PER_THREAD = 16;
constexpr int WARPS = THREADS / 32;

// Gives lane 0 the sum of `value` over its warp.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value += __shfl_down_sync(0xffffffff, value, offset);
    }
    return value;
}

__global__ void reduce(const float* input, float* sum, int n) {
    int first = blockIdx.x * THREADS * PER_THREAD + threadIdx.x;
    float total = 0.0f;
    if (first + (PER_THREAD - 1) * THREADS < n) {
#pragma unroll
        for (int step = 0; step < PER_THREAD; step++) {
            total += input[first + step * THREADS];
        }
    } else {
        // Only the last block can run past the end.
        for (int i = first; i < n; i += THREADS) {
            total += input[i];
        }
    }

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
    int blocks = (n + THREADS * PER_THREAD - 1) / (THREADS * PER_THREAD);
    reduce<<<blocks, THREADS>>>(input, sum, n);
}
