// An 8 by 8 patch for each thread, with every access four values wide: four loads from shared memory
// feed 64 multiply-adds. A's tile is stored transposed, so that four of its rows lie side by side.
// M and N must be multiples of 128, and K a multiple of 8.

#include <cassert>

constexpr int THREADS = 256;
constexpr int TILE = 128;
constexpr int DEPTH = 8;
constexpr int HALF = TILE / 2;

__device__ float4 load4(const float* address) {
    return *reinterpret_cast<const float4*>(address);
}

__device__ void store4(float* address, float4 values) {
    *reinterpret_cast<float4*>(address) = values;
}

__global__ void matmul(const float* A, const float* B, float* C, int N, int K) {
    // The four spare words put the two halves of a warp's transposing stores in different banks.
    __shared__ __align__(16) float a_tile[DEPTH][TILE + 4];
    __shared__ __align__(16) float b_tile[DEPTH][TILE];
    int top = blockIdx.y * TILE;
    int left = blockIdx.x * TILE;

    // The thread copies four values of each tile, from these places.
    int a_row = threadIdx.x / 2;
    int a_k = threadIdx.x % 2 * 4;
    int b_k = threadIdx.x / 32;
    int b_column = threadIdx.x % 32 * 4;

    // Its patch is four squares of 4 by 4, one in each quarter of the tile. The first starts here.
    int x = threadIdx.x % 16 * 4;
    int y = threadIdx.x / 16 * 4;

    float totals[8][8] = {};
    for (int start = 0; start < K; start += DEPTH) {
        float4 from_a = load4(&A[(top + a_row) * K + start + a_k]);
        float4 from_b = load4(&B[(start + b_k) * N + left + b_column]);
        a_tile[a_k][a_row] = from_a.x;
        a_tile[a_k + 1][a_row] = from_a.y;
        a_tile[a_k + 2][a_row] = from_a.z;
        a_tile[a_k + 3][a_row] = from_a.w;
        store4(&b_tile[b_k][b_column], from_b);
        __syncthreads();

#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            float4 a0 = load4(&a_tile[k][y]);
            float4 a1 = load4(&a_tile[k][y + HALF]);
            float4 b0 = load4(&b_tile[k][x]);
            float4 b1 = load4(&b_tile[k][x + HALF]);
            float a[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
            float b[8] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
            for (int i = 0; i < 8; i++) {
                for (int j = 0; j < 8; j++) {
                    totals[i][j] += a[i] * b[j];
                }
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < 8; i++) {
        float* to = &C[(top + y + i / 4 * HALF + i % 4) * N + left + x];
        store4(to, make_float4(totals[i][0], totals[i][1], totals[i][2], totals[i][3]));
        store4(to + HALF, make_float4(totals[i][4], totals[i][5], totals[i][6], totals[i][7]));
    }
}

void solve(const float* A, const float* B, float* C, int M, int N, int K) {
    assert(M % TILE == 0 && N % TILE == 0 && K % DEPTH == 0);
    matmul<<<dim3(N / TILE, M / TILE), THREADS>>>(A, B, C, N, K);
}
