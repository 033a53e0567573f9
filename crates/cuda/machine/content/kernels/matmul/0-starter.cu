// One thread for each value of C. The threads of a warp differ in threadIdx.x, so here they read
// from 32 different rows of A.

constexpr int TILE = 32;

__global__ void matmul(const float* A, const float* B, float* C, int M, int N, int K) {
    int row = blockIdx.x * TILE + threadIdx.x;
    int column = blockIdx.y * TILE + threadIdx.y;
    if (row < M && column < N) {
        float total = 0.0f;
        for (int k = 0; k < K; k++) {
            total += A[row * K + k] * B[k * N + column];
        }
        C[row * N + column] = total;
    }
}

void solve(const float* A, const float* B, float* C, int M, int N, int K) {
    dim3 blocks((M + TILE - 1) / TILE, (N + TILE - 1) / TILE);
    matmul<<<blocks, dim3(TILE, TILE)>>>(A, B, C, M, N, K);
}
