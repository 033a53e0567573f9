// What threads do together: barriers, shuffles, votes and atomics, and cooperative groups, which wrap them.

template <class T> __device__ T __ldg(const T* address) { return *address; }
template <class T> __device__ T __ldcs(const T* address) { return *address; }
template <class T> __device__ T __ldcg(const T* address) { return *address; }
template <class T> __device__ T __ldca(const T* address) { return *address; }
template <class T, class U> __device__ void __stcs(T* address, U value) { *address = value; }
template <class T, class U> __device__ void __stcg(T* address, U value) { *address = value; }
template <class T, class U> __device__ void __stwb(T* address, U value) { *address = value; }

__device__ void __syncthreads() = barrier;
__device__ int __syncthreads_count(int) = barrier;
__device__ int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }
__device__ int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
__device__ void __syncwarp(unsigned = 0xffffffff) = warp_barrier;
__device__ void __threadfence() = fence;
__device__ void __threadfence_system() = fence;
__device__ void __threadfence_block() = fence;
template <class T> __device__ T __shfl_sync(unsigned, T, int, int = 32) = shuffle;
template <class T> __device__ T __shfl_up_sync(unsigned, T, int, int = 32) = shuffle_up;
template <class T> __device__ T __shfl_down_sync(unsigned, T, int, int = 32) = shuffle_down;
template <class T> __device__ T __shfl_xor_sync(unsigned, T, int, int = 32) = shuffle_xor;
#define __SHUFFLE_HALVES(name) \
  __device__ half2 name(unsigned mask, half2 value, int lane, int width = 32) { return __unpacked(name(mask, __packed(value), lane, width)); }
__SHUFFLE_HALVES(__shfl_sync) __SHUFFLE_HALVES(__shfl_up_sync) __SHUFFLE_HALVES(__shfl_down_sync) __SHUFFLE_HALVES(__shfl_xor_sync)
__device__ unsigned __ballot_sync(unsigned, bool) = ballot;
__device__ int __all_sync(unsigned, bool) = all;
__device__ int __any_sync(unsigned mask, bool holds) { return __ballot_sync(mask, holds) != 0; }
__device__ unsigned __activemask(unsigned = 0, bool = true) = active;

#define __ATOMIC(name, builtin) \
  __device__ int name(int*, int) = builtin; \
  __device__ unsigned name(unsigned*, unsigned) = builtin; \
  __device__ unsigned long long name(unsigned long long*, unsigned long long) = builtin;
__ATOMIC(atomicAdd, atomic_add) __ATOMIC(atomicSub, atomic_sub) __ATOMIC(atomicExch, atomic_exchange)
__ATOMIC(atomicMin, atomic_min) __ATOMIC(atomicMax, atomic_max)
__ATOMIC(atomicAnd, atomic_and) __ATOMIC(atomicOr, atomic_or) __ATOMIC(atomicXor, atomic_xor)
__device__ float atomicAdd(float*, float) = atomic_add;
__device__ double atomicAdd(double*, double) = atomic_add;
__device__ half atomicAdd(half*, half) = atomic_add;
__device__ half2 atomicAdd(half2* address, half2 value) { return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)}; }
__device__ long long atomicMin(long long*, long long) = atomic_min;
__device__ long long atomicMax(long long*, long long) = atomic_max;
__device__ float atomicExch(float*, float) = atomic_exchange;
__device__ unsigned atomicInc(unsigned*, unsigned) = atomic_increment;
__device__ int atomicCAS(int*, int, int) = atomic_swap;
__device__ unsigned atomicCAS(unsigned*, unsigned, unsigned) = atomic_swap;
__device__ unsigned long long atomicCAS(unsigned long long*, unsigned long long, unsigned long long) = atomic_swap;
template <class T, class U> __device__ T atomicAdd_block(T* address, U value) { return atomicAdd(address, value); }

namespace cooperative_groups {
struct thread_block {
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __device__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static dim3 thread_index() { return threadIdx; }
  __device__ static dim3 group_index() { return blockIdx; }
  __device__ static dim3 group_dim() { return blockDim; }
  __device__ static dim3 dim_threads() { return blockDim; }
};

template <unsigned Size, class Parent = void> struct thread_block_tile {
  static_assert(Size <= 32 && (Size & (Size - 1)) == 0, "a tile may have 1, 2, 4, 8, 16 or 32 threads");
  __device__ static unsigned __first_lane() { return thread_block::thread_rank() % 32 / Size * Size; }
  __device__ static unsigned __mask() { return Size == 32 ? 0xffffffff : 0xffffffff >> (32 - Size) << __first_lane(); }
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  __device__ static unsigned meta_group_rank() { return thread_block::thread_rank() / Size; }
  __device__ static unsigned meta_group_size() { return (thread_block::size() + Size - 1) / Size; }
  __device__ static void sync() { __syncwarp(__mask()); }
  template <class T> __device__ static T shfl(T value, int rank) { return __shfl_sync(__mask(), value, rank, Size); }
  template <class T> __device__ static T shfl_up(T value, int by) { return __shfl_up_sync(__mask(), value, by, Size); }
  template <class T> __device__ static T shfl_down(T value, int by) { return __shfl_down_sync(__mask(), value, by, Size); }
  template <class T> __device__ static T shfl_xor(T value, int bits) { return __shfl_xor_sync(__mask(), value, bits, Size); }
  __device__ static unsigned ballot(bool holds) { return (__ballot_sync(__mask(), holds) & __mask()) >> __first_lane(); }
  __device__ static int any(bool holds) { return ballot(holds) != 0; }
  __device__ static int all(bool holds) { return ballot(!holds) == 0; }
};

__device__ thread_block this_thread_block() { return {}; }
template <unsigned Size> __device__ thread_block_tile<Size> tiled_partition(const thread_block&) { return {}; }
template <class Group> __device__ void sync(const Group& group) { group.sync(); }

template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return min(a, b); } };
template <class T> struct greater { T operator()(T a, T b) const { return max(a, b); } };
template <unsigned Size, class T, class Combine> __device__ T reduce(const thread_block_tile<Size>& tile, T value, Combine combine) {
#pragma unroll
  for (int distance = Size / 2; distance > 0; distance /= 2) value = combine(value, tile.shfl_xor(value, distance));
  return value;
}
}
