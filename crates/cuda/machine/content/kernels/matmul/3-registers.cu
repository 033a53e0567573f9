// Each thread keeps a 4 by 4 patch of C in registers. Eight loads from shared memory then feed sixteen
// multiply-adds. A thread's rows and columns are SIDE apart, so that neighbours read neighbouring banks.

constexpr int SIDE = 16;
constexpr int PATCH = 4;
constexpr int TILE = SIDE * PATCH;

__global__ void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float a_tile[TILE][SIDE];
    __shared__ float b_tile[SIDE][TILE];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    float totals[PATCH][PATCH] = {};
    for (int start = 0; start < K; start += SIDE) {
        for (int i = 0; i < PATCH; i++) {
            int row = top + y + i * SIDE;
            int column = left + x + i * SIDE;
            a_tile[y + i * SIDE][x] = row < M && start + x < K ? A[row * K + start + x] : 0.0f;
            b_tile[y][x + i * SIDE] = start + y < K && column < N ? B[(start + y) * N + column] : 0.0f;
        }
        __syncthreads();

        for (int k = 0; k < SIDE; k++) {
            float a[PATCH];
            float b[PATCH];
            for (int i = 0; i < PATCH; i++) {
                a[i] = a_tile[y + i * SIDE][k];
                b[i] = b_tile[k][x + i * SIDE];
            }
            for (int i = 0; i < PATCH; i++) {
                for (int j = 0; j < PATCH; j++) {
                    totals[i][j] += a[i] * b[j];
                }
            }
        }
        __syncthreads();
    }

    for (int i = 0; i < PATCH; i++) {
        for (int j = 0; j < PATCH; j++) {
            int row = top + y + i * SIDE;
            int column = left + x + j * SIDE;
            if (row < M && column < N) {
                C[row * N + column] = totals[i][j];
            }
        }
    }
}

void solve(const float* A, const float* B, float* C, int M, int N, int K) {
    dim3 blocks((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    matmul<<<blocks, dim3(SIDE, SIDE)>>>(A, B, C, M, N, K);
}
