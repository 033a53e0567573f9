// One warp for each row. Its lanes read neighbouring values, and combine their results by shuffles.

constexpr int THREADS = 128;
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

__global__ void softmax(const float* input, float* output, int rows, int columns) {
    int lane = threadIdx.x % 32;
    int row = blockIdx.x * WARPS + threadIdx.x / 32;
    if (row >= rows) {
        return;
    }
    const float* in = input + row * columns;
    float* out = output + row * columns;

    float largest = -INFINITY;
    for (int i = lane; i < columns; i += 32) {
        largest = fmaxf(largest, in[i]);
    }
    largest = warp_max(largest);

    float total = 0.0f;
    for (int i = lane; i < columns; i += 32) {
        total += expf(in[i] - largest);
    }
    float scale = 1.0f / warp_sum(total);

    for (int i = lane; i < columns; i += 32) {
        out[i] = expf(in[i] - largest) * scale;
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    softmax<<<(rows + WARPS - 1) / WARPS, THREADS>>>(input, output, rows, columns);
}
