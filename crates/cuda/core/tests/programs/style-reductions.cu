// Three sums, launched from a table of pointers: unrolled, by cooperative groups, and by the last block.
// prints: unrolled: right
// prints: groups: right
// prints: last block: right

#include <stdio.h>
#include <stdlib.h>
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

#define CHECK(call)                                                                  \
  do {                                                                               \
    const cudaError_t error = (call);                                                \
    if (error != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error)); \
      exit(EXIT_FAILURE);                                                            \
    }                                                                                \
  } while (0)

template <class T> struct SharedMemory {
  __device__ T* get() {
    extern __shared__ __align__(sizeof(T)) unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

template <unsigned BLOCK> __global__ void unrolled(const int* in, int* out, unsigned n) {
  int* partial = SharedMemory<int>().get();
  unsigned t = threadIdx.x;
  int sum = 0;
  for (unsigned i = blockIdx.x * BLOCK + t; i < n; i += BLOCK * gridDim.x) sum += __ldg(&in[i]);
  partial[t] = sum;
  __syncthreads();
  if (BLOCK >= 256) { if (t < 128) partial[t] += partial[t + 128]; __syncthreads(); }
  if constexpr (BLOCK >= 128) { if (t < 64) partial[t] += partial[t + 64]; __syncthreads(); }
  if (t < 32) {
    sum = partial[t] + partial[t + 32];
#pragma unroll
    for (int offset = warpSize / 2; offset; offset >>= 1) sum += __shfl_down_sync(0xffffffffu, sum, offset);
    if (t == 0) atomicAdd(out, sum);
  }
}

__global__ void with_groups(const int* in, int* out, unsigned n) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(block);
  __shared__ int sums[32];
  int sum = 0;
  for (int i = block.group_index().x * block.size() + block.thread_rank(); i < n; i += gridDim.x * block.size()) sum += in[i];
  sum = cg::reduce(warp, sum, cg::plus<int>{});
  if (warp.thread_rank() == 0) sums[warp.meta_group_rank()] = sum;
  cg::sync(block);
  if (eight.meta_group_rank() == 0) {
    sum = sums[eight.thread_rank()];
    for (int i = eight.size() / 2; i > 0; i /= 2) sum += eight.shfl_down(sum, i);
    if (eight.thread_rank() == 0) atomicAdd(out, sum);
  }
}

__device__ unsigned finished = 0;
__device__ int partials[8];

__global__ void last_block(const int* in, int* out, unsigned n) {
  __shared__ int sum;
  __shared__ bool is_last;
  if (!threadIdx.x) sum = 0;
  __syncthreads();
  const int4* quads = reinterpret_cast<const int4*>(in);
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
    const int4 quad = quads[i];
    atomicAdd(&sum, quad.x + quad.y + quad.z + quad.w);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x == 0) for (int partial : partials) *out += partial;
}

int main(int argc, char** argv) {
  const unsigned n = argc > 1 ? atoi(argv[1]) : 10000;
  int *host = (int*)malloc(n * sizeof(int)), *in, *out, wanted = 0;
  for (unsigned i = 0; i < n; ++i) wanted += host[i] = rand() & 0xFF;
  CHECK(cudaMalloc((void**)&in, n * sizeof(int)));
  CHECK(cudaMalloc(&out, sizeof(int)));
  CHECK(cudaMemcpy(in, host, n * sizeof(int), cudaMemcpyHostToDevice));
  struct { const char* name; void (*kernel)(const int*, int*, unsigned); } kernels[] = {
      {"unrolled", unrolled<256>}, {"groups", with_groups}, {"last block", last_block}};
  for (auto& entry : kernels) {
    CHECK(cudaMemset(out, 0, sizeof(int)));
    entry.kernel << <8, 256, 256 * sizeof(int) >> > (in, out, n);
    CHECK(cudaGetLastError());
    int got;
    CHECK(cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost));
    printf("%s: %s\n", entry.name, got == wanted ? "right" : "wrong");
  }
}
