// A radix sort that is built on a work-efficient scan, with lambdas as kernels.
// prints: right

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>
using namespace std;

#define PADDED(n) ((n) + ((n) >> 5))
constexpr int THREADS = 64, SECTION = 2 * THREADS;

extern "C" __global__ void scan_sections(uint32_t* data, uint32_t* totals, int n) {
  extern __shared__ uint32_t tree[];
  int t = threadIdx.x, first = blockIdx.x * SECTION;
  for (int i = t; i < SECTION; i += THREADS) tree[PADDED(i)] = first + i < n ? data[first + i] : 0;
  for (int stride = 1; stride < SECTION; stride *= 2) {
    __syncthreads();
    int right = (t + 1) * 2 * stride - 1;
    if (right < SECTION) tree[PADDED(right)] += tree[PADDED(right - stride)];
  }
  __syncthreads();
  if (t == 0) {
    if (totals != NULL) totals[blockIdx.x] = tree[PADDED(SECTION - 1)];
    tree[PADDED(SECTION - 1)] = 0;
  }
  for (int stride = THREADS; stride > 0; stride /= 2) {
    __syncthreads();
    int right = (t + 1) * 2 * stride - 1;
    if (right >= SECTION) continue;
    uint32_t &left_item = tree[PADDED(right - stride)], &right_item = tree[PADDED(right)], left = left_item;
    left_item = right_item;
    right_item += left;
  }
  __syncthreads();
  for (int i = t; i < SECTION && first + i < n; i += THREADS) data[first + i] = tree[PADDED(i)];
}

template <class F> __global__ void for_each_index(int n, F visit) {
  if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) visit(i);
}

void scan(uint32_t* data, int n) {
  const int sections = (n - 1) / SECTION + 1;
  uint32_t* totals = nullptr;
  if (sections > 1) cudaMalloc(&totals, sections * sizeof(uint32_t));
  scan_sections<<<sections, THREADS, PADDED(SECTION) * sizeof(uint32_t)>>>(data, totals, n);
  if (!totals) return;
  scan(totals, sections);
  for_each_index<<<sections, SECTION>>>(n, [=] __device__(int i) { data[i] += totals[i / SECTION]; });
  cudaFree(totals);
}

void radix_sort(uint32_t*& keys, int n, int bits) {
  uint32_t *zeros_before, *spare;
  cudaMalloc(&zeros_before, (n + 1) * 4);
  cudaMalloc(&spare, n * 4);
  for (int bit = 0; bit < bits; bit++) {
    const uint32_t* from = keys;
    for_each_index<<<n / 64 + 1, 64>>>(n + 1, [=] __device__(int i) { zeros_before[i] = i < n && !(from[i] >> bit & 1); });
    scan(zeros_before, n + 1);
    for_each_index<<<n / 64 + 1, 64>>>(n, [=] __device__(int i) {
      spare[from[i] >> bit & 1 ? zeros_before[n] + i - zeros_before[i] : zeros_before[i]] = from[i];
    });
    swap(keys, spare);
  }
}

int main() {
  vector<uint32_t> keys(700), got(keys.size());
  for (auto& key : keys) key = rand() % 32;
  uint32_t* device;
  cudaMalloc(&device, 4 * keys.size());
  cudaMemcpy(device, keys.data(), 4 * keys.size(), cudaMemcpyDefault);
  radix_sort(device, keys.size(), 5);
  cudaMemcpy(got.data(), device, 4 * keys.size(), cudaMemcpyDefault);
  sort(keys.begin(), keys.end());
  puts(got == keys ? "right" : "wrong");
}
