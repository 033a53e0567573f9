// An a100 has 108 multiprocessors, each with room for 2,048 threads, 32 blocks and 164 KiB of shared memory.
__global__ void fill(float* x) { x[threadIdx.x] = 1; }
template <int THREADS> __global__ void __launch_bounds__(THREADS) staged(float* x) {
  __shared__ float tile[8192];
  tile[threadIdx.x] = 1;
  x[threadIdx.x] = tile[threadIdx.x];
}
void plain() {}

int blocks_of(void (*kernel)(float*), int threads, size_t bytes) {
  int blocks;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, bytes);
  return blocks;
}

int main() {
  printf("%d %d %d %d\n", blocks_of(fill, 256, 0), blocks_of(fill, 32, 0), blocks_of(fill, 32, 40 << 10), blocks_of(staged<256>, 64, 0));
  // prints: 8 32 4 4
  printf("%d %d %d %d\n", blocks_of(fill, 0, 0), blocks_of(fill, 1025, 0), blocks_of(fill, 32, 64 << 10), blocks_of(staged<256>, 512, 0));
  // prints: 0 0 0 0
  int grid, block;
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill);
  printf("%d %d\n", grid, block);  // prints: 216 1024
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill, 0, 200);
  printf("%d %d\n", grid, block);  // prints: 1728 128
  cudaOccupancyMaxPotentialBlockSize(&grid, &block, staged<256>, 0, 0);
  printf("%d %d\n", grid, block);  // prints: 432 256
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&grid, plain, 32, 0);  // error bad-launch: only a `__global__` function
}
