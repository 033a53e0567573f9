// One thread for each row, in three passes: the largest value, the sum of the powers, and the shares.
// The 32 threads of a warp read from 32 different rows, and there are too few warps to fill the chip.

constexpr int THREADS = 32;

__global__ void softmax(const float* input, float* output, int rows, int columns) {
    int row = blockIdx.x * THREADS + threadIdx.x;
    if (row >= rows) {
        return;
    }
    const float* in = input + row * columns;
    float* out = output + row * columns;

    float largest = -INFINITY;
    for (int i = 0; i < columns; i++) {
        largest = fmaxf(largest, in[i]);
    }
    float total = 0.0f;
    for (int i = 0; i < columns; i++) {
        total += expf(in[i] - largest);
    }
    float scale = 1.0f / total;
    for (int i = 0; i < columns; i++) {
        out[i] = expf(in[i] - largest) * scale;
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    softmax<<<(rows + THREADS - 1) / THREADS, THREADS>>>(input, output, rows, columns);
}
