// Packed bfloat16 values, launched through a variadic helper.
// prints: 255 260 268 764 48

#include <cuda_bf16.h>
#include <cstdio>

template <typename T> struct Sum { __device__ T operator()(const T& a, const T& b) const { return a + b; } };

template <template <typename> class Combine, typename T> __device__ T across_warp(T value) {
  for (int mask = 16; mask > 0; mask /= 2) value = Combine<T>()(value, __shfl_xor_sync(0xffffffff, value, mask));
  return value;
}

template <class T> struct SharedMemory {
  __device__ operator T*() {
    extern __shared__ int words[];
    return (T*)words;
  }
};

template <class T> struct alignas(16) Packed {
  static constexpr int SIZE = sizeof(int4) / sizeof(T);
  T items[SIZE];
  __device__ T& operator[](int index) { return items[index]; }
};

__global__ void scale(__nv_bfloat16* x, float factor, float* total) {
  using Eight = Packed<__nv_bfloat16>;
  __nv_bfloat16* firsts = SharedMemory<__nv_bfloat16>();
  Eight eight = reinterpret_cast<Eight*>(x)[threadIdx.x];
  for (int i = 0; i < Eight::SIZE; i++) eight[i] = (__nv_bfloat16)((float)eight[i] * factor);
  reinterpret_cast<Eight*>(x)[threadIdx.x] = eight;
  firsts[threadIdx.x] = __float2bfloat16(threadIdx.x % 4);
  __syncwarp();
  const __nv_bfloat16 sum = across_warp<Sum>(firsts[31 - threadIdx.x]);
  if (threadIdx.x == 0) *total = __bfloat162float(sum);
}

template <class Kernel, class... Arguments> void launch(Kernel kernel, Arguments&&... arguments) {
  kernel<<<1, 32, 64>>>(arguments...);
  cudaDeviceSynchronize();
}

int main() {
  __nv_bfloat16* x;
  float* total;
  cudaMallocManaged(&x, 256 * sizeof *x);
  cudaMallocManaged(&total, sizeof *total);
  for (int i = 0; i < 256; i++) x[i] = i;
  launch(scale, x, 3.0f, total);
  // With 8 bits of precision, 261 and 267 are ties, and go to the neighbour whose last bit is 0.
  printf("%g %g %g %g %g\n", float(x[85]), float(x[87]), float(x[89]), float(x[255]), *total);
}
