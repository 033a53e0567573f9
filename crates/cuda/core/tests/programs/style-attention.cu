// Causal attention with an online softmax, written with lambdas, views and the standard library.
// prints: right

#include <algorithm>
#include <cmath>
#include <cublas_v2.h>
#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

inline void check(cudaError_t status, const char* file, int line) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(file) + ":" + std::to_string(line));
}
#define CUDA_CHECK(status) check((status), __FILE__, __LINE__)

struct __align__(8) Running {
  float largest = -INFINITY, sum = 0.f;
  // It gives the factor by which all that came before must shrink.
  __device__ __forceinline__ float add(float score, float& weight) {
    const float before = largest;
    largest = fmaxf(largest, score);
    weight = __expf(score - largest);
    const float shrink = __expf(before - largest);
    sum = sum * shrink + weight;
    return shrink;
  }
};

template <typename T> struct View {
  T* data;
  int stride;
  __host__ __device__ T& operator()(int row, int column) const { return data[row * stride + column]; }
};

template <int D, int TILE, bool CAUSAL = true>
__global__ void __launch_bounds__(TILE) attention(View<const float> q, View<const float> k, View<const float> v, View<float> out, int n) {
  static_assert(D % 4 == 0, "a row is a whole number of float4s");
  __shared__ float keys[TILE][D + 1], values[TILE][D + 1];
  const int row = blockIdx.x * TILE + threadIdx.x;
  float query[D], result[D] = {0.0f};
  auto for_each_column = [&](auto&& visit) {
#pragma unroll
    for (int d = 0; d < D; ++d) visit(d);
  };
  for_each_column([&](int d) { query[d] = row < n ? q(row, d) * rsqrtf(D) : 0; });
  Running running;
  for (int start = 0; start < n; start += TILE) {
    if (const int own = start + threadIdx.x; own < n)
      for_each_column([&](int d) { keys[threadIdx.x][d] = k(own, d), values[threadIdx.x][d] = v(own, d); });
    __syncthreads();
    for (int j = 0; j < min(TILE, n - start); j++) {
      if (CAUSAL && start + j > row) break;
      float score = 0, weight;
      for_each_column([&](int d) { score = fmaf(query[d], keys[j][d], score); });
      const float shrink = running.add(score, weight);
      for_each_column([&](int d) { result[d] = result[d] * shrink + weight * values[j][d]; });
    }
    __syncthreads();
  }
  if (row >= n) return;
  for_each_column([&](int d) { out(row, d) = result[d] / running.sum; });
}

template <typename T> T* uploaded(const std::vector<T>& host) {
  T* device{nullptr};
  CUDA_CHECK(cudaMalloc(reinterpret_cast<void**>(&device), host.size() * sizeof(T)));
  CUDA_CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

int main() {
  constexpr int N{70}, D{8};
  std::mt19937 engine{std::random_device{}()};
  std::normal_distribution<float> normal(0.0f, 1.0f);
  std::vector<float> q(N * D), k(N * D), v(N * D), got(N * D);
  for (auto* matrix : {&q, &k, &v}) std::generate(matrix->begin(), matrix->end(), [&]() { return normal(engine); });
  float* out = uploaded(got);
  attention<D, 32><<<(N + 31) / 32, 32>>>({uploaded(q), D}, {uploaded(k), D}, {uploaded(v), D}, {out, D}, N);
  CUDA_CHECK(cudaMemcpy(&got[0], out, sizeof(float) * got.size(), cudaMemcpyDeviceToHost));

  double worst = 0;
  for (int i = 0; i < N; i++) {
    std::vector<double> weights;
    for (int j = 0; j <= i; j++) weights.push_back(std::exp(std::inner_product(&q[i * D], &q[i * D] + D, &k[j * D], 0.0) / std::sqrt(D)));
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (int d = 0; d < D; d++) {
      double wanted = 0;
      for (size_t j = 0; j < weights.size(); j++) wanted += weights[j] / sum * v[j * D + d];
      worst = std::max(worst, std::abs(wanted - got[i * D + d]));
    }
  }
  std::cout << (worst < 1e-5 ? "right" : "wrong") << std::endl;
}
