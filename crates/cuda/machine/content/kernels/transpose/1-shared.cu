// A block turns its tile round in shared memory, so that it both reads and writes along rows.
// The walk down a column is now in shared memory, where all 32 values lie in one bank.

constexpr int TILE = 32;

__global__ void transpose(const float* input, float* output, int rows, int columns) {
    __shared__ float tile[TILE][TILE];
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;
    int x = threadIdx.x;
    int y = threadIdx.y;

    if (top + y < rows && left + x < columns) {
        tile[y][x] = input[(top + y) * columns + left + x];
    }
    __syncthreads();
    if (left + y < columns && top + x < rows) {
        output[(left + y) * rows + top + x] = tile[x][y];
    }
}

void solve(const float* input, float* output, int rows, int columns) {
    dim3 blocks((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<blocks, dim3(TILE, TILE)>>>(input, output, rows, columns);
}
