// The filter lies in constant memory. Every lane of a warp wants the same weight, and a multiply-add
// can take it from there as an operand, so half of the loads are gone.

constexpr int SIDE = 7;
constexpr int RADIUS = SIDE / 2;
constexpr int BLOCK_COLUMNS = 32;
constexpr int BLOCK_ROWS = 8;

__constant__ float weights[SIDE][SIDE];

__global__ void conv2d(const float* image, float* output, int height, int width) {
    int column = blockIdx.x * BLOCK_COLUMNS + threadIdx.x;
    int row = blockIdx.y * BLOCK_ROWS + threadIdx.y;
    if (row >= height || column >= width) {
        return;
    }
    float total = 0.0f;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            int y = row + i - RADIUS;
            int x = column + j - RADIUS;
            if (y >= 0 && y < height && x >= 0 && x < width) {
                total += weights[i][j] * image[y * width + x];
            }
        }
    }
    output[row * width + column] = total;
}

void solve(const float* image, const float* filter, float* output, int height, int width) {
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    dim3 blocks((width + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, (height + BLOCK_ROWS - 1) / BLOCK_ROWS);
    conv2d<<<blocks, dim3(BLOCK_COLUMNS, BLOCK_ROWS)>>>(image, output, height, width);
}
