// A smaller block moves the same tile, several values to a thread. More tiles fit on a multiprocessor,
// so more loads are in flight while some blocks wait at their barriers.

constexpr int TILE = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transpose(const float* input, float* output, int rows, int columns) {
    __shared__ float tile[TILE][TILE + 1];
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;
    int x = threadIdx.x;

    // All of a thread's loads start before it waits for the first.
    float values[TILE / BLOCK_ROWS];
#pragma unroll
    for (int step = 0; step < TILE / BLOCK_ROWS; step++) {
        int y = threadIdx.y + step * BLOCK_ROWS;
        values[step] = top + y < rows && left + x < columns ? input[(top + y) * columns + left + x] : 0.0f;
    }
#pragma unroll
    for (int step = 0; step < TILE / BLOCK_ROWS; step++) {
        tile[threadIdx.y + step * BLOCK_ROWS][x] = values[step];
    }
    __syncthreads();

#pragma unroll
    for (int step = 0; step < TILE / BLOCK_ROWS; step++) {
        int y = threadIdx.y + step * BLOCK_ROWS;
        if (left + y < columns && top + x < rows) {
            output[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    dim3 blocks((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<blocks, dim3(TILE, BLOCK_ROWS)>>>(input, output, rows, columns);
}
