// As much of CUDA's runtime API as a tutorial's `main` needs. All streams are one, and every call waits.
// A mistake stops the program with an error at its line, so every call that returns gives `cudaSuccess`.

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInvalidConfiguration = 9, cudaErrorNotReady = 600 };
typedef cudaError_t cudaError;
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum { cudaSharedmemCarveoutMaxShared = 100, cudaFuncCachePreferNone = 0, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaCpuDeviceId = -1 };
enum { cudaHostAllocDefault, cudaHostAllocPortable, cudaHostAllocMapped, cudaHostAllocWriteCombined = 4, cudaStreamDefault = 0, cudaStreamNonBlocking };
enum { cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming, cudaSharedmemCarveoutMaxL1 = 0 };
typedef struct __stream* cudaStream_t;
#define cudaStreamPerThread ((cudaStream_t)0)
enum { cudaMemAttachGlobal = 1, cudaMemAttachHost, cudaHostRegisterDefault = 0, cudaDeviceMapHost = 8 };
enum { cudaMemAdviseSetReadMostly = 1, cudaMemAdviseSetPreferredLocation = 3, cudaMemAdviseSetAccessedBy = 5 };
enum { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaSharedMemBankSizeFourByte = 1, cudaSharedMemBankSizeEightByte };
typedef double* cudaEvent_t;
#define __CALL __host__ cudaError_t
#define __DOES_NOTHING(name) __CALL name(...) { return cudaSuccess; }
__DOES_NOTHING(cudaDeviceSynchronize) __DOES_NOTHING(cudaThreadSynchronize) __DOES_NOTHING(cudaDeviceReset)
__DOES_NOTHING(cudaGetLastError) __DOES_NOTHING(cudaPeekAtLastError) __DOES_NOTHING(cudaSetDevice)
__DOES_NOTHING(cudaStreamCreate) __DOES_NOTHING(cudaStreamSynchronize) __DOES_NOTHING(cudaStreamDestroy)
__DOES_NOTHING(cudaEventSynchronize) __DOES_NOTHING(cudaEventDestroy) __DOES_NOTHING(cudaStreamWaitEvent)
__DOES_NOTHING(cudaProfilerStart) __DOES_NOTHING(cudaProfilerStop) __DOES_NOTHING(cudaMemPrefetchAsync)
__DOES_NOTHING(cudaStreamCreateWithFlags) __DOES_NOTHING(cudaStreamQuery) __DOES_NOTHING(cudaEventQuery)
__DOES_NOTHING(cudaFuncSetCacheConfig) __DOES_NOTHING(cudaDeviceSetCacheConfig)
__DOES_NOTHING(cudaDeviceSetSharedMemConfig) __DOES_NOTHING(cudaDeviceSetLimit) __DOES_NOTHING(cudaSetDeviceFlags)
__DOES_NOTHING(cudaHostRegister) __DOES_NOTHING(cudaHostUnregister) __DOES_NOTHING(cudaMemAdvise)
__DOES_NOTHING(cudaStreamCreateWithPriority)
__CALL cudaDeviceGetStreamPriorityRange(int* least, int* greatest) { *least = *greatest = 0; return cudaSuccess; }
__host__ const char* cudaGetErrorString(cudaError_t error) { return error ? "unknown error" : "no error"; }
__host__ const char* cudaGetErrorName(cudaError_t error) { return error ? "cudaErrorUnknown" : "cudaSuccess"; }

template <class T> __CALL cudaMalloc(T** made, size_t bytes) {
  *made = (T*)__allocate(bytes, __device_memory);
  return cudaSuccess;
}
template <class T> __CALL cudaMallocAsync(T** made, size_t bytes, cudaStream_t) { return cudaMalloc(made, bytes); }
template <class T> __CALL cudaMallocPitch(T** made, size_t* pitch, size_t width, size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(made, *pitch * height);
}
template <class T> __CALL cudaMallocManaged(T** made, size_t bytes, unsigned = 0) {
  *made = (T*)__allocate(bytes, __managed_memory);
  return cudaSuccess;
}
template <class T> __CALL cudaMallocHost(T** made, size_t bytes, unsigned = 0) {
  return cudaMallocManaged(made, bytes);
}
template <class T> __CALL cudaHostAlloc(T** made, size_t bytes, unsigned) { return cudaMallocManaged(made, bytes); }
template <class T> __CALL cudaHostGetDevicePointer(T** device, void* host, unsigned) { *device = (T*)host; return cudaSuccess; }
__CALL cudaFree(const void* address) { __release(address, __device_memory); return cudaSuccess; }
__CALL cudaFreeAsync(const void* address, cudaStream_t) { return cudaFree(address); }
__CALL cudaFreeHost(const void* address) { return cudaFree(address); }
__CALL cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  __copy(to, from, bytes, kind);
  return cudaSuccess;
}
__CALL cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t = 0) {
  return cudaMemcpy(to, from, bytes, kind);
}
__CALL cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, cudaMemcpyKind kind) {
  if (to_pitch == width && from_pitch == width) return cudaMemcpy(to, from, width * height, kind);
  for (size_t row = 0; row < height; row++) cudaMemcpy((char*)to + row * to_pitch, (char*)from + row * from_pitch, width, kind);
  return cudaSuccess;
}
__CALL cudaMemset(void* to, int byte, size_t bytes) { __fill(to, byte, bytes, true); return cudaSuccess; }
__CALL cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t = 0) { return cudaMemset(to, byte, bytes); }
template <class T> __CALL cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpy((char*)&symbol + offset, from, bytes, kind);
}
template <class T> __CALL cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t = 0) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
template <class T> __CALL cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpy(to, (char*)&symbol + offset, bytes, kind);
}
template <class T> __CALL cudaGetSymbolAddress(void** address, const T& symbol) {
  *address = (void*)&symbol;
  return cudaSuccess;
}

__CALL cudaEventCreate(cudaEvent_t* made, unsigned = 0) { *made = new double; return cudaSuccess; }
__CALL cudaEventCreateWithFlags(cudaEvent_t* made, unsigned) { return cudaEventCreate(made); }
__CALL cudaEventRecord(cudaEvent_t event, cudaStream_t = 0) { *event = __seconds(); return cudaSuccess; }
__CALL cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = 1000 * (*end - *start);
  return cudaSuccess;
}
__CALL cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) __allow_shared_memory(kernel, value);
  return cudaSuccess;
}
__CALL cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads, size_t shared_bytes) {
  *blocks = __occupancy(kernel, threads, shared_bytes);
  return cudaSuccess;
}

// The numbers that `__property` takes. From `__name` on it gives the letters of the chip's name.
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount, cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrL2CacheSize, cudaDevAttrClockRate, cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth, __memory_bytes, __name,
  // These are the same for every chip, and each is its own value.
  cudaDevAttrWarpSize = -32, cudaDevAttrMaxThreadsPerBlock = -1024, cudaDevAttrMaxSharedMemoryPerBlock = -49152,
  cudaDevAttrMaxRegistersPerBlock = -65536, cudaDevAttrMaxRegistersPerMultiprocessor = -65536, cudaDevAttrTotalConstantMemory = -65536,
  cudaDevAttrMaxBlockDimX = -1024, cudaDevAttrMaxGridDimX = -INT_MAX
};
struct cudaDeviceProp {
  char name[256];
  int multiProcessorCount = __property(0), major = __property(1), minor = __property(2);
  int maxThreadsPerMultiProcessor = __property(3), maxBlocksPerMultiProcessor = __property(4);
  size_t sharedMemPerMultiprocessor = __property(5), sharedMemPerBlockOptin = __property(6);
  int l2CacheSize = __property(7), clockRate = __property(8), memoryClockRate = __property(9), memoryBusWidth = __property(10);
  size_t totalGlobalMem = __property(__memory_bytes), sharedMemPerBlock = 49152, totalConstMem = 65536;
  int warpSize = 32, maxThreadsPerBlock = 1024, regsPerBlock = 65536, regsPerMultiprocessor = 65536;
  int concurrentKernels = 0, deviceOverlap = 0, asyncEngineCount = 0, managedMemory = 1, unifiedAddressing = 1;
  int canMapHostMemory = 1, concurrentManagedAccess = 1, cooperativeLaunch = 0, integrated = 0, ECCEnabled = 0;
  int kernelExecTimeoutEnabled = 0, computeMode = 0, pciBusID = 0, pciDeviceID = 0, pciDomainID = 0;
  size_t memPitch = INT_MAX, textureAlignment = 512;
  int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {INT_MAX, 65535, 65535};
};
__CALL cudaDriverGetVersion(int* version) { *version = CUDA_VERSION; return cudaSuccess; }
__CALL cudaRuntimeGetVersion(int* version) { *version = CUDART_VERSION; return cudaSuccess; }
__CALL cudaMemGetInfo(size_t* unused, size_t* all) {
  *all = __property(__memory_bytes);
  *unused = *all - __used_memory();
  return cudaSuccess;
}
__CALL cudaGetDevice(int* device) { *device = 0; return cudaSuccess; }
__CALL cudaGetDeviceCount(int* count) { *count = 1; return cudaSuccess; }
__CALL cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  *value = attribute < 0 ? -attribute : __property(attribute);
  return cudaSuccess;
}
__CALL cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  for (int i = 0; i < 32; i++) properties->name[i] = __property(__name + i);
  return cudaSuccess;
}
// It picks the largest block of those that put the most threads on a multiprocessor.
__CALL cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* kernel, size_t shared_bytes = 0, int limit = 0) {
  int blocks = *block = 0;
  for (int threads = limit > 0 ? min(limit, 1024) : 1024; threads > 0; threads = (threads - 1) / 32 * 32) {
    int fitting = __occupancy(kernel, threads, shared_bytes);
    if (fitting * threads > blocks * *block) blocks = fitting, *block = threads;
  }
  *grid = blocks * __property(cudaDevAttrMultiProcessorCount);
  return cudaSuccess;
}

// These two come from the `helper_cuda.h` of NVIDIA's samples.
__host__ void checkCudaErrors(cudaError_t) {}
__host__ void getLastCudaError(const char*) {}
