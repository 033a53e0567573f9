// A softmax by atomics, in a file that also has code for PyTorch and tensor cores, which nothing uses.
// prints: right

#include <torch/extension.h>
#include <mma.h>
#include <float.h>
#include <chrono>
#include <iostream>
using namespace nvcuda;

__device__ float atomic_max(float* address, float value) {
  int *bits = (int*)address, old = *bits, assumed;
  do {
    assumed = old;
    old = ::atomicCAS(bits, assumed, __float_as_int(::fmaxf(value, __int_as_float(assumed))));
  } while (assumed != old);
  return __int_as_float(old);
}

__device__ float relu(float x) { return x > 0 ? x : 0; }
__device__ float gelu(float x) { return 0.5f * x * (1.0f + tanhf(sqrtf(2.0f / M_PI) * (x + 0.044715f * x * x * x))); }
typedef float (*Activation)(float);
__device__ Activation ACTIVATIONS[] = {relu, gelu};

union Quad { float4 whole; float parts[4]; };

__global__ void softmax(const float* in, float* out, int columns, int activation) {
  __shared__ float largest, sum;
  if (threadIdx.x == 0) largest = -FLT_MAX, sum = 0;
  __syncthreads();
  Quad quad;
  quad.whole = *reinterpret_cast<const float4*>(in + blockIdx.x * columns + 4 * threadIdx.x);
  for (float& x : quad.parts) atomic_max(&largest, x = ACTIVATIONS[activation](x));
  __syncthreads();
  for (float& x : quad.parts) atomicAdd(&sum, x = expf(x - largest));
  __syncthreads();
  for (int i = 0; i < 4; i++) out[blockIdx.x * columns + 4 * threadIdx.x + i] = __fdividef(quad.parts[i], sum);
}

__global__ void on_tensor_cores(half* a) { wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fragment; }
__device__ unsigned lane() { unsigned id; asm volatile("mov.u32 %0, %%laneid;" : "=r"(id)); return id; }
torch::Tensor forward(torch::Tensor x) { return x; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward); }

template <typename F> double microseconds(F run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  cudaDeviceSynchronize();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

int main() {
  const int rows = 2, columns = 160;
  float *in, *out;
  cudaMallocManaged(&in, rows * columns * 4);
  cudaMallocManaged(&out, rows * columns * 4);
  for (int i = 0; i < rows * columns; i++) in[i] = sinf(i) * 4;
  const double taken = microseconds([&] { softmax<<<rows, columns / 4>>>(in, out, columns, 0); });
  float worst = 0;
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int i = 0; i < columns; i++) sum += expf(fmaxf(in[row * columns + i], 0));
    for (int i = row * columns; i < (row + 1) * columns; i++) worst = fmaxf(worst, fabsf(out[i] - expf(fmaxf(in[i], 0)) / sum));
  }
  std::cout << (worst < 1e-6f && taken > 0 ? "right" : "wrong") << "\n";
}
