// One thread for each value. A warp reads along a row, but writes down a column, where each of its
// 32 values lies in a sector of its own.

constexpr int TILE = 32;

__global__ void transpose(const float* input, float* output, int rows, int columns) {
    int column = blockIdx.x * TILE + threadIdx.x;
    int row = blockIdx.y * TILE + threadIdx.y;
    if (row < rows && column < columns) {
        output[column * rows + row] = input[row * columns + column];
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    dim3 blocks((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<blocks, dim3(TILE, TILE)>>>(input, output, rows, columns);
}
