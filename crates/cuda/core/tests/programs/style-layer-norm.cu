// Layer normalisation of floats and of halves, by one template.
// prints: float: right
// prints: half: right
// prints: largest: 99.5

#include <cuda_fp16.h>
#include <math.h>
#include <stdio.h>
#include <type_traits>

template <typename T> struct Packed;
template <> struct Packed<float> { using Type = float2; };
template <> struct Packed<half> { using Type = half2; };

__device__ inline float2 widened(float2 pair) { return pair; }
__device__ inline float2 widened(half2 pair) { return __half22float2(pair); }
__host__ __device__ inline float2 operator+(const float2& a, const float2& b) { return make_float2(a.x + b.x, a.y + b.y); }

template <typename T> __device__ const T& larger(const T& a, const T& b) { return a < b ? b : a; }

template <int WIDTH = 32, typename T, typename Combine> static __device__ __forceinline__ T across_warp(T value, Combine combine) {
#pragma unroll
  for (int mask = WIDTH >> 1; mask >= 1; mask >>= 1) value = combine(value, __shfl_xor_sync(~0u, value, mask, WIDTH));
  return value;
}

__device__ float block_sum(float value) {
  static __shared__ float sums[32];
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  auto add = [](float a, float b) { return a + b; };
  value = across_warp(value, add);
  __syncthreads();
  if (lane == 0) sums[warp] = value;
  __syncthreads();
  return across_warp(lane < blockDim.x / 32 ? sums[lane] : 0.0f, add);
}

template <typename T> __global__ void layer_norm(T* rows, int columns, float epsilon = 1e-5f) {
  using Pair = typename Packed<T>::Type;
  auto* pairs = reinterpret_cast<Pair*>(rows + (size_t)blockIdx.x * columns);
  const float2 x = widened(pairs[threadIdx.x]);
  const float mean = block_sum(x.x + x.y) / columns;
  const float2 centred = x + float2{-mean, -mean};
  const float scale = rsqrtf(block_sum(centred.x * centred.x + centred.y * centred.y) / columns + epsilon);
  if constexpr (std::is_same_v<T, half>) {
    half2 result = __float22half2_rn(centred);
    result *= __float2half2_rn(scale);
    pairs[threadIdx.x] = result;
  } else {
    pairs[threadIdx.x] = {centred.x * scale, centred.y * scale};
  }
}

__global__ void largest(const half* row, float* out) {
  const half2 own = ((const half2*)row)[threadIdx.x];
  const half2 both = across_warp(own, [] __device__(half2 a, half2 b) { return __hmax2(a, b); });
  if (threadIdx.x == 0) *out = larger(__low2float(both), __high2float(both));
}

float value_at(int i) { return i * 37 % 101 / 8.0f; }

template <typename T> void check(const char* name, float tolerance) {
  const int ROWS = 3, COLUMNS = 128;
  T* rows;
  cudaMallocManaged(&rows, ROWS * COLUMNS * sizeof(T));
  for (int i = 0; i < ROWS * COLUMNS; i++) rows[i] = static_cast<T>(value_at(i));
  layer_norm<<<ROWS, COLUMNS / 2>>>(rows, COLUMNS);
  cudaDeviceSynchronize();
  bool is_right = true;
  for (int row = 0; row < ROWS; row++) {
    double mean = 0, variance = 0;
    for (int i = 0; i < COLUMNS; i++) mean += value_at(row * COLUMNS + i) / COLUMNS;
    for (int i = 0; i < COLUMNS; i++) variance += pow(value_at(row * COLUMNS + i) - mean, 2) / COLUMNS;
    for (int i = row * COLUMNS; i < (row + 1) * COLUMNS; i++)
      is_right &= fabs((float)rows[i] - (value_at(i) - mean) / sqrt(variance + 1e-5)) < tolerance;
  }
  printf("%s: %s\n", name, is_right ? "right" : "wrong");
}

int main() {
  check<float>("float", 1e-5);
  check<half>("half", 3e-3);
  half* row;
  float* out;
  cudaMallocManaged(&row, 64 * sizeof(half));
  cudaMallocManaged(&out, sizeof(float));
  for (int i = 0; i < 64; i++) row[i] = __float2half(i == 41 ? 99.5f : i);
  largest<<<1, 32>>>(row, out);
  cudaDeviceSynchronize();
  printf("largest: %.1f\n", *out);
}
