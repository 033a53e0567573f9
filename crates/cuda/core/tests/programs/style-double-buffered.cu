// A matmul with two tiles in shared memory, whose loads and stores are float4s.
// prints: 0 wrong

#include <cuda_runtime.h>
#include <cstdio>

#define OFFSET(row, column, stride) ((row) * (stride) + (column))
#define FLOAT4(value) (reinterpret_cast<float4*>(&(value))[0])
#define CONST_FLOAT4(value) (*(const float4*)&(value))

template <const int BM = 32, const int BN = 32, const int BK = 8, const int TM = 4, const int TN = 4>
__global__ __launch_bounds__(BM * BN / (TM * TN), 2) void matmul(float const* __restrict__ a, float const* __restrict__ b,
                                                                 float* __restrict__ c, const int M, const int N, const int K) {
  __shared__ __align__(16) float as[2][BK][BM];
  alignas(16) __shared__ float bs[2][BK][BN];
  const int t = threadIdx.y * blockDim.x + threadIdx.x;
  const int a_row = t / (BK / 4), a_column = t % (BK / 4) << 2, b_row = t / (BN / 4), b_column = t % (BN / 4) << 2;
  float sums[TM][TN] = {{0.}}, a_part[TM], b_part[TN], a_next[4];
  float4 b_next;

  auto fetch = [&](int k) {
    const int row = blockIdx.y * BM + a_row;
    FLOAT4(a_next[0]) = row < M ? CONST_FLOAT4(a[OFFSET(row, k + a_column, K)]) : make_float4(0.f, 0.f, 0.f, 0.f);
    b_next = __ldg(&CONST_FLOAT4(b[OFFSET(k + b_row, blockIdx.x * BN + b_column, N)]));
  };
  auto stash = [&](int stage) {
    for (int i = 0; i < 4; i++) as[stage][a_column + i][a_row] = a_next[i];
    FLOAT4(bs[stage][b_row][b_column]) = b_next;
  };
  fetch(0);
  stash(0);
  __syncthreads();
  int stage = 0, k = 0;
  do {
    k += BK;
    if (k < K) fetch(k);
#pragma unroll
    for (int step = 0; step < BK; ++step) {
      FLOAT4(a_part[0]) = FLOAT4(as[stage][step][threadIdx.y * TM]);
      FLOAT4(b_part) = FLOAT4(bs[stage][step][threadIdx.x * TN]);
#pragma unroll
      for (int m = 0; m < TM; ++m)
#pragma unroll
        for (int n = 0; n < TN; ++n) sums[m][n] = __fmaf_rn(a_part[m], b_part[n], sums[m][n]);
    }
    if (k < K) stash(stage ^= 1);
    __syncthreads();
  } while (k < K);
  for (int m = 0; m < TM; ++m) {
    const int row = blockIdx.y * BM + threadIdx.y * TM + m;
    if (row < M) FLOAT4(c[OFFSET(row, blockIdx.x * BN + threadIdx.x * TN, N)]) = FLOAT4(sums[m][0]);
  }
}

int main(void) {
  enum { M = 50, N = 64, K = 40 };
  float *a, *b, *c;
  cudaMallocManaged(&a, sizeof(float[M][K]));
  cudaMallocManaged(&b, K * N * sizeof *b);
  cudaMallocManaged(&c, M * N * sizeof *c);
  for (int i = 0; i < M * K; i++) a[i] = i % 7 - 3;
  for (int i = 0; i < K * N; i++) b[i] = i % 5 - 2;
  dim3 const block{8U, 8U, 1U}, grid{N / 32, (M + 31) / 32};
  matmul<><<<grid, block, 0U, nullptr>>>(a, b, c, M, N, K);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < M * N; i++) {
    float sum = 0;
    for (int k = 0; k < K; k++) sum += a[i / N * K + k] * b[k * N + i % N];
    wrong += sum != c[i];
  }
  printf("%d wrong\n", wrong);
}
