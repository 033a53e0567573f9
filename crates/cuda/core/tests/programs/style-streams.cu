// A course's host code: a query of the device, mapped memory, and as many streams as a variable says.
// prints: 1 0 512 65536
// prints: 516
// prints: 0: 11 1
// prints: 1: 12 1

__constant__ float offset;
__device__ unsigned distance;

__global__ void lengths(const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = fdividef(norm3df(2 * x[i], 3 * x[i], 6 * x[i]), x[i]) + fdimf(x[i], 1) + offset;
  atomicAdd_system(&distance, __sad(-1, 2, 0) + __usad(1, 2, 0));
}

int main() {
  cudaSetDeviceFlags(cudaDeviceMapHost);
  cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20);
  cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte);
  cudaFuncSetCacheConfig(lengths, cudaFuncCachePreferNone);
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  int registers, least, greatest, count = 2, chunk = 64;
  cudaDeviceGetAttribute(&registers, cudaDevAttrMaxRegistersPerBlock, 0);
  printf("%d %d %zu %d\n", device.canMapHostMemory, device.integrated, device.textureAlignment, registers);

  cudaStream_t streams[count];
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  float *host, *x, *y, four = 4;
  cudaHostAlloc((void**)&host, count * chunk * sizeof(float), cudaHostAllocWriteCombined | cudaHostAllocMapped);
  cudaHostGetDevicePointer((void**)&x, host, 0);
  cudaMallocManaged(&y, count * chunk * sizeof(float), cudaMemAttachGlobal);
  size_t unused, all;
  cudaMemGetInfo(&unused, &all);
  printf("%zu\n", all - unused - count * chunk * sizeof(float));
  cudaMemAdvise(y, count * chunk * sizeof(float), cudaMemAdviseSetPreferredLocation, 0);
  cudaMemcpyToSymbolAsync(offset, &four, sizeof four, 0, cudaMemcpyHostToDevice, cudaStreamPerThread);
  for (int i = 0; i < count; i++) {
    cudaStreamCreateWithPriority(&streams[i], cudaStreamNonBlocking, greatest);
    for (int j = 0; j < chunk; j++) host[i * chunk + j] = i + 1;
    lengths<<<2, chunk / 2, 0, streams[i]>>>(x + i * chunk, y + i * chunk);
    while (cudaStreamQuery(streams[i]) == cudaErrorNotReady) {}
    unsigned total;
    cudaMemcpyFromSymbol(&total, distance, sizeof total);
    printf("%d: %g %d\n", i, y[i * chunk + 5], total == 4 * chunk * (i + 1));
  }
}
