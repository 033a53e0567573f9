// A blur of a pitched image with constant weights, and a histogram of its result.
// prints: right

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define RADIUS 1
#define TILE 8
#define BINS 16
typedef unsigned char uchar;
typedef struct { int width, height; size_t pitch; uchar4* pixels; } Image;
enum class Edge { Zero, Clamp };

__constant__ int WEIGHTS[2 * RADIUS + 1][2 * RADIUS + 1];
__constant__ struct { int shift; float gain; } SETTINGS = {4, 0.5f};
__device__ unsigned long long total;

__host__ __device__ static inline int grey(uchar4 pixel) { return (pixel.x + 2 * pixel.y + pixel.z) / 4; }

__host__ __device__ int sample(const Image& image, int x, int y, Edge edge) {
  switch (edge) {
    case Edge::Zero:
      if (x < 0 || y < 0 || x >= image.width || y >= image.height) return 0;
      break;
    case Edge::Clamp:
      x = min(max(x, 0), image.width - 1);
      y = min(max(y, 0), image.height - 1);
  }
  return grey(((uchar4*)((char*)image.pixels + y * image.pitch))[x]);
}

__global__ void blur_and_count(const Image image, Edge edge, unsigned bins[]) {
  __shared__ uchar tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
  __shared__ unsigned own_bins[BINS];
  const int2 corner = make_int2(blockIdx.x * TILE, blockIdx.y * TILE);
  const uint3 thread = threadIdx;
  const int t = thread.y * TILE + thread.x;
  if (t < BINS) own_bins[t] = 0u;
  for (int y = thread.y; y < TILE + 2 * RADIUS; y += TILE)
    for (int x = thread.x; x < TILE + 2 * RADIUS; x += TILE) tile[y][x] = sample(image, corner.x + x - RADIUS, corner.y + y - RADIUS, edge);
  __syncthreads();
  int sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; dy++)
    for (int dx = -RADIUS; dx <= RADIUS; dx++) sum += WEIGHTS[dy + RADIUS][dx + RADIUS] * tile[thread.y + RADIUS + dy][thread.x + RADIUS + dx];
  if (corner.x + thread.x < image.width && corner.y + thread.y < image.height) {
    atomicAdd(own_bins + (sum >> SETTINGS.shift) / BINS, 1);
    atomicAdd(&total, sum * SETTINGS.gain);
  }
  __syncthreads();
  if (t < BINS && own_bins[t]) atomicAdd(&bins[t], own_bins[t]);
}

int main() {
  static uchar4 pixels[19][21];
  const int weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
  for (int i = 0; i < 19 * 21; i++) pixels[i / 21][i % 21] = make_uchar4(rand(), rand(), rand(), 255);
  Image host = {21, 19, sizeof pixels[0], pixels[0]}, device = host;
  cudaMallocPitch(&device.pixels, &device.pitch, host.pitch, host.height);
  cudaMemcpy2D(device.pixels, device.pitch, pixels, host.pitch, host.pitch, host.height, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(WEIGHTS, weights, sizeof(weights));
  unsigned* bins;
  cudaMalloc(&bins, BINS * sizeof(unsigned));
  unsigned long long wanted_total = 0, got_total;
  for (Edge edge : {Edge::Zero, Edge::Clamp}) {
    unsigned wanted[BINS] = {0}, got[BINS];
    cudaMemset(bins, 0, sizeof got);
    blur_and_count<<<dim3(3, 3), dim3(TILE, TILE)>>>(device, edge, bins);
    cudaMemcpy(got, bins, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 19 * 21; i++) {
      int sum = 0;
      for (int k = 0; k < 9; k++) sum += weights[k / 3][k % 3] * sample(host, i % 21 + k % 3 - 1, i / 21 + k / 3 - 1, edge);
      wanted[sum / 256]++;
      wanted_total += sum / 2;
    }
    assert(memcmp(got, wanted, sizeof got) == 0 && "the histograms differ");
  }
  cudaMemcpyFromSymbol(&got_total, total, sizeof(total));
  printf("%s\n", got_total == wanted_total ? "right" : "wrong");
}
