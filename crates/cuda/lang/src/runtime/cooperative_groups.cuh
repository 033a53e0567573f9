// Cooperative groups, which wrap the barriers and shuffles.

namespace cooperative_groups {
struct thread_block {
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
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
  template <class T> __device__ static T shfl_down(T value, int by) {
    return __shfl_down_sync(__mask(), value, by, Size);
  }
  template <class T> __device__ static T shfl_xor(T value, int bits) {
    return __shfl_xor_sync(__mask(), value, bits, Size);
  }
  __device__ static unsigned ballot(bool holds) {
    return (__ballot_sync(__mask(), holds) & __mask()) >> __first_lane();
  }
  __device__ static int any(bool holds) { return ballot(holds) != 0; }
  __device__ static int all(bool holds) { return ballot(!holds) == 0; }
};

// It has no `sync`, since a launch's blocks do not all run at once.
struct grid_group {
  __device__ static size_t num_blocks() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }
  __device__ static size_t block_rank() {
    return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __device__ static size_t thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  __device__ static size_t size() { return num_blocks() * thread_block::size(); }
  __device__ static size_t num_threads() { return size(); }
};

__device__ grid_group this_grid() { return {}; }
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
