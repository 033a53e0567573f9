// What threads do together: barriers, shuffles, votes and atomics.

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
__device__ half2 atomicAdd(half2* address, half2 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}
__device__ long long atomicMin(long long*, long long) = atomic_min;
__device__ long long atomicMax(long long*, long long) = atomic_max;
__device__ float atomicExch(float*, float) = atomic_exchange;
__device__ unsigned atomicInc(unsigned*, unsigned) = atomic_increment;
__device__ int atomicCAS(int*, int, int) = atomic_swap;
__device__ unsigned atomicCAS(unsigned*, unsigned, unsigned) = atomic_swap;
__device__ unsigned long long atomicCAS(unsigned long long*, unsigned long long, unsigned long long) = atomic_swap;
template <class T, class U> __device__ T atomicAdd_block(T* address, U value) { return atomicAdd(address, value); }
template <class T, class U> __device__ T atomicAdd_system(T* address, U value) { return atomicAdd(address, value); }
__device__ unsigned atomicDec(unsigned* address, unsigned limit) {
  unsigned old = atomicAdd(address, 0), assumed;
  do old = atomicCAS(address, assumed = old, old == 0 || old > limit ? limit : old - 1); while (old != assumed);
  return old;
}
