// A block copies a tile of A and a tile of B into shared memory, and uses each value 32 times there.
// Every multiply-add still needs its two operands to be loaded.

constexpr int TILE = 32;

__global__ void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int column = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;

    float total = 0.0f;
    for (int start = 0; start < K; start += TILE) {
        a_tile[y][x] = row < M && start + x < K ? A[row * K + start + x] : 0.0f;
        b_tile[y][x] = start + y < K && column < N ? B[(start + y) * N + column] : 0.0f;
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            total += a_tile[y][k] * b_tile[k][x];
        }
        // No thread may overwrite the tiles while another still reads them.
        __syncthreads();
    }
    if (row < M && column < N) {
        C[row * N + column] = total;
    }
}

void solve(const float* A, const float* B, float* C, int M, int N, int K) {
    dim3 blocks((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    matmul<<<blocks, dim3(TILE, TILE)>>>(A, B, C, M, N, K);
}
