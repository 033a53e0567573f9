// A block keeps its row in registers, so each value is loaded once and its power is worked out once.
// A row may have up to THREADS * PER_THREAD values.

#include <cassert>

constexpr int THREADS = 128;
constexpr int PER_THREAD = 16;
constexpr int WARPS = THREADS / 32;

// Gives every lane the largest `value` of its warp.
__device__ float warp_max(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
    }
    return value;
}

// Gives every lane the sum of `value` over its warp.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, offset);
    }
    return value;
}

// Gives every thread the largest `value` of its block.
__device__ float block_max(float value) {
    __shared__ float of_warp[WARPS];
    int lane = threadIdx.x % 32;
    value = warp_max(value);
    if (lane == 0) {
        of_warp[threadIdx.x / 32] = value;
    }
    __syncthreads();
    return warp_max(lane < WARPS ? of_warp[lane] : -INFINITY);
}

// Gives every thread the sum of `value` over its block.
__device__ float block_sum(float value) {
    __shared__ float of_warp[WARPS];
    int lane = threadIdx.x % 32;
    value = warp_sum(value);
    if (lane == 0) {
        of_warp[threadIdx.x / 32] = value;
    }
    __syncthreads();
    return warp_sum(lane < WARPS ? of_warp[lane] : 0.0f);
}

__global__ void softmax(const float* input, float* output, int columns) {
    const float* in = input + blockIdx.x * columns;
    float* out = output + blockIdx.x * columns;

    // The array stays in registers because its loops are unrolled, which makes every index a constant.
    // A place past the row's end holds minus infinity, whose power is 0.
    float values[PER_THREAD];
    float largest = -INFINITY;
#pragma unroll
    for (int step = 0; step < PER_THREAD; step++) {
        int i = threadIdx.x + step * THREADS;
        values[step] = i < columns ? in[i] : -INFINITY;
    }
#pragma unroll
    for (int step = 0; step < PER_THREAD; step++) {
        largest = fmaxf(largest, values[step]);
    }
    largest = block_max(largest);

    float total = 0.0f;
#pragma unroll
    for (int step = 0; step < PER_THREAD; step++) {
        values[step] = expf(values[step] - largest);
        total += values[step];
    }
    float scale = 1.0f / block_sum(total);

#pragma unroll
    for (int step = 0; step < PER_THREAD; step++) {
        int i = threadIdx.x + step * THREADS;
        if (i < columns) {
            out[i] = values[step] * scale;
        }
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    assert(columns <= THREADS * PER_THREAD);
    softmax<<<rows, THREADS>>>(input, output, columns);
}
