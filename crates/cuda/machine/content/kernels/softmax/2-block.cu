// One block for each row. There are eight times as many warps, so some can work while others wait for
// memory. The warps of a block combine their results through shared memory.

constexpr int THREADS = 256;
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

    float largest = -INFINITY;
    for (int i = threadIdx.x; i < columns; i += THREADS) {
        largest = fmaxf(largest, in[i]);
    }
    largest = block_max(largest);

    float total = 0.0f;
    for (int i = threadIdx.x; i < columns; i += THREADS) {
        total += expf(in[i] - largest);
    }
    float scale = 1.0f / block_sum(total);

    for (int i = threadIdx.x; i < columns; i += THREADS) {
        out[i] = expf(in[i] - largest) * scale;
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    softmax<<<rows, THREADS>>>(input, output, columns);
}
