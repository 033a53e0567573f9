// Each thread keeps a strip of outputs in registers, one below another. A pixel that it loads from shared
// memory then feeds several of them: a strip of four takes 70 loads, and not 196.

constexpr int SIDE = 7;
constexpr int RADIUS = SIDE / 2;
constexpr int BLOCK_COLUMNS = 32;
constexpr int BLOCK_ROWS = 8;
constexpr int STRIP = 4;
constexpr int THREADS = BLOCK_COLUMNS * BLOCK_ROWS;
constexpr int TILE_COLUMNS = BLOCK_COLUMNS + 2 * RADIUS;
constexpr int TILE_ROWS = BLOCK_ROWS * STRIP + 2 * RADIUS;

__constant__ float weights[SIDE][SIDE];

__global__ void conv2d(const float* image, float* output, int height, int width) {
    __shared__ float tile[TILE_ROWS][TILE_COLUMNS];
    int top = blockIdx.y * BLOCK_ROWS * STRIP;
    int left = blockIdx.x * BLOCK_COLUMNS;

    for (int at = threadIdx.y * BLOCK_COLUMNS + threadIdx.x; at < TILE_ROWS * TILE_COLUMNS; at += THREADS) {
        int y = top + at / TILE_COLUMNS - RADIUS;
        int x = left + at % TILE_COLUMNS - RADIUS;
        bool is_inside = y >= 0 && y < height && x >= 0 && x < width;
        tile[at / TILE_COLUMNS][at % TILE_COLUMNS] = is_inside ? image[y * width + x] : 0.0f;
    }
    __syncthreads();

    int first = threadIdx.y * STRIP;
    float totals[STRIP] = {};
#pragma unroll
    for (int j = 0; j < SIDE; j++) {
        float pixels[STRIP + SIDE - 1];
#pragma unroll
        for (int i = 0; i < STRIP + SIDE - 1; i++) {
            pixels[i] = tile[first + i][threadIdx.x + j];
        }
#pragma unroll
        for (int i = 0; i < SIDE; i++) {
#pragma unroll
            for (int step = 0; step < STRIP; step++) {
                totals[step] += weights[i][j] * pixels[step + i];
            }
        }
    }

    int column = left + threadIdx.x;
#pragma unroll
    for (int step = 0; step < STRIP; step++) {
        int row = top + first + step;
        if (row < height && column < width) {
            output[row * width + column] = totals[step];
        }
    }
}

void solve(const float* image, const float* filter, float* output, int height, int width) {
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    int rows = BLOCK_ROWS * STRIP;
    dim3 blocks((width + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, (height + rows - 1) / rows);
    conv2d<<<blocks, dim3(BLOCK_COLUMNS, BLOCK_ROWS)>>>(image, output, height, width);
}
