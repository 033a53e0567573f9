// The threads of a warp now share a row and take neighbouring columns. They all read one value of A,
// and 32 values of B that lie side by side.

constexpr int TILE = 32;

__global__ void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
    int column = blockIdx.x * TILE + threadIdx.x;
    int row = blockIdx.y * TILE + threadIdx.y;
    if (row < M && column < N) {
        float total = 0.0f;
        for (int k = 0; k < K; k++) {
            total += A[row * K + k] * B[k * N + column];
        }
        C[row * N + column] = total;
    }
}

void solve(const float* A, const float* B, float* C, int M, int N, int K) {
    dim3 blocks((N + TILE - 1) / TILE, (M + TILE - 1) / TILE);
    matmul<<<blocks, dim3(TILE, TILE)>>>(A, B, C, M, N, K);
}
