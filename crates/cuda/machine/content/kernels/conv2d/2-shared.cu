// A block copies its tile into shared memory, with the halo of pixels around it that the filter reaches.
// Zeros stand for what lies outside the image, so the inner loops need no test of the edges.

constexpr int SIDE = 7;
constexpr int RADIUS = SIDE / 2;
constexpr int BLOCK_COLUMNS = 32;
constexpr int BLOCK_ROWS = 8;
constexpr int THREADS = BLOCK_COLUMNS * BLOCK_ROWS;
constexpr int TILE_COLUMNS = BLOCK_COLUMNS + 2 * RADIUS;
constexpr int TILE_ROWS = BLOCK_ROWS + 2 * RADIUS;

__constant__ float weights[SIDE][SIDE];

__global__ void conv2d(const float* image, float* output, int height, int width) {
    __shared__ float tile[TILE_ROWS][TILE_COLUMNS];
    int top = blockIdx.y * BLOCK_ROWS;
    int left = blockIdx.x * BLOCK_COLUMNS;

    for (int at = threadIdx.y * BLOCK_COLUMNS + threadIdx.x; at < TILE_ROWS * TILE_COLUMNS; at += THREADS) {
        int y = top + at / TILE_COLUMNS - RADIUS;
        int x = left + at % TILE_COLUMNS - RADIUS;
        bool is_inside = y >= 0 && y < height && x >= 0 && x < width;
        tile[at / TILE_COLUMNS][at % TILE_COLUMNS] = is_inside ? image[y * width + x] : 0.0f;
    }
    __syncthreads();

    float total = 0.0f;
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            total += weights[i][j] * tile[threadIdx.y + i][threadIdx.x + j];
        }
    }
    int row = top + threadIdx.y;
    int column = left + threadIdx.x;
    if (row < height && column < width) {
        output[row * width + column] = total;
    }
}

void solve(const float* image, const float* filter, float* output, int height, int width) {
    cudaMemcpyToSymbol(weights, filter, sizeof(weights), 0, cudaMemcpyDeviceToDevice);
    dim3 blocks((width + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, (height + BLOCK_ROWS - 1) / BLOCK_ROWS);
    conv2d<<<blocks, dim3(BLOCK_COLUMNS, BLOCK_ROWS)>>>(image, output, height, width);
}
