// As much of CUDA's runtime API, and of the C and C++ libraries, as a tutorial's `main` needs.
// A mistake stops the program with an error at its line, so every call that returns gives `cudaSuccess`.

enum __memory { __host_memory, __device_memory, __managed_memory };
__host__ void* __allocate(size_t, __memory) = allocate;
__host__ void __release(const void*, __memory) = release;
__host__ void __copy(void*, const void*, size_t, int) = copy;
__host__ void __fill(void*, int, size_t, bool) = fill;
__host__ double __seconds() = clock;
__host__ void __allow_shared_memory(const void*, int) = allow_shared_memory;
__host__ long __property(int) = property;
__host__ void exit(int) = exit;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000
#define stdout 1
#define stderr 2
#define fprintf(stream, ...) printf(__VA_ARGS__)
__host__ void abort() { exit(134); }
__host__ int fflush(int) { return 0; }
__host__ int puts(const char* text) { return printf("%s\n", text); }
__host__ int putchar(int letter) { return printf("%c", letter); }
__host__ void* malloc(size_t bytes) { return __allocate(bytes, __host_memory); }
__host__ void* calloc(size_t count, size_t bytes) { return malloc(count * bytes); }
__host__ void free(const void* address) { __release(address, __host_memory); }
__host__ void* memcpy(void* to, const void* from, size_t bytes) { __copy(to, from, bytes, -1); return to; }
__host__ void* memset(void* to, int byte, size_t bytes) { __fill(to, byte, bytes, false); return to; }
__host__ size_t strlen(const char* text) { size_t length = 0; while (text[length]) length++; return length; }
__host__ int strncmp(const char* a, const char* b, size_t count) {
  for (size_t i = 0; i < count; i++) if (a[i] != b[i] || !a[i]) return a[i] - b[i];
  return 0;
}
__host__ int strcmp(const char* a, const char* b) { return strncmp(a, b, -1); }
__host__ int memcmp(const void* a, const void* b, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) {
    int difference = ((const uint8_t*)a)[i] - ((const uint8_t*)b)[i];
    if (difference) return difference;
  }
  return 0;
}
__host__ int atoi(const char* text) {
  int value = 0, sign = *text == '-' ? -1 : 1;
  for (text += *text == '-'; *text >= '0' && *text <= '9'; text++) value = 10 * value + *text - '0';
  return sign * value;
}
__host__ char* getenv(const char*) { return nullptr; }

unsigned long __random_state;
__host__ void srand(unsigned seed) { __random_state = seed; }
__host__ int rand() { return (__random_state = __random_state * 6364136223846793005ul + 1442695040888963407ul) >> 33; }
__host__ double drand48() { return rand() / 2147483648.0; }

// Every clock gives the modelled time, in which host code takes none.
typedef long time_t, clock_t;
struct timeval { long tv_sec, tv_usec; };
__host__ time_t time(time_t*) { return 0; }
__host__ clock_t clock() { return __seconds() * CLOCKS_PER_SEC; }
__host__ int gettimeofday(timeval* now, void*) { *now = {clock() / 1000000, clock() % 1000000}; return 0; }

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation };
typedef cudaError_t cudaError;
enum cudaMemcpyKind { cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout };
enum { cudaSharedmemCarveoutMaxShared = 100, cudaFuncCachePreferShared = 1, cudaFuncCachePreferL1, cudaHostAllocDefault = 0, cudaCpuDeviceId = -1 };
typedef struct __stream* cudaStream_t;
typedef double* cudaEvent_t;
#define __CALL __host__ cudaError_t
#define __DOES_NOTHING(name) __CALL name(...) { return cudaSuccess; }
__DOES_NOTHING(cudaDeviceSynchronize) __DOES_NOTHING(cudaThreadSynchronize) __DOES_NOTHING(cudaDeviceReset)
__DOES_NOTHING(cudaGetLastError) __DOES_NOTHING(cudaPeekAtLastError) __DOES_NOTHING(cudaSetDevice)
__DOES_NOTHING(cudaStreamCreate) __DOES_NOTHING(cudaStreamSynchronize) __DOES_NOTHING(cudaStreamDestroy)
__DOES_NOTHING(cudaEventSynchronize) __DOES_NOTHING(cudaEventDestroy) __DOES_NOTHING(cudaStreamWaitEvent)
__DOES_NOTHING(cudaProfilerStart) __DOES_NOTHING(cudaProfilerStop) __DOES_NOTHING(cudaMemPrefetchAsync)
__DOES_NOTHING(cudaFuncSetCacheConfig) __DOES_NOTHING(cudaDeviceSetCacheConfig)
__host__ const char* cudaGetErrorString(cudaError_t error) { return error ? "unknown error" : "no error"; }
__host__ const char* cudaGetErrorName(cudaError_t error) { return error ? "cudaErrorUnknown" : "cudaSuccess"; }

template <class T> __CALL cudaMalloc(T** made, size_t bytes) { *made = (T*)__allocate(bytes, __device_memory); return cudaSuccess; }
template <class T> __CALL cudaMallocManaged(T** made, size_t bytes, unsigned = 0) { *made = (T*)__allocate(bytes, __managed_memory); return cudaSuccess; }
template <class T> __CALL cudaMallocHost(T** made, size_t bytes, unsigned = 0) { return cudaMallocManaged(made, bytes); }
template <class T> __CALL cudaHostAlloc(T** made, size_t bytes, unsigned) { return cudaMallocManaged(made, bytes); }
__CALL cudaFree(const void* address) { __release(address, __device_memory); return cudaSuccess; }
__CALL cudaFreeHost(const void* address) { return cudaFree(address); }
__CALL cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) { __copy(to, from, bytes, kind); return cudaSuccess; }
__CALL cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t = 0) { return cudaMemcpy(to, from, bytes, kind); }
__CALL cudaMemset(void* to, int byte, size_t bytes) { __fill(to, byte, bytes, true); return cudaSuccess; }
__CALL cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t = 0) { return cudaMemset(to, byte, bytes); }
template <class T> __CALL cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpy((char*)&symbol + offset, from, bytes, kind);
}
template <class T> __CALL cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpy(to, (char*)&symbol + offset, bytes, kind);
}

__CALL cudaEventCreate(cudaEvent_t* made) { *made = new double; return cudaSuccess; }
__CALL cudaEventRecord(cudaEvent_t event, cudaStream_t = 0) { *event = __seconds(); return cudaSuccess; }
__CALL cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) { *milliseconds = 1000 * (*end - *start); return cudaSuccess; }
__CALL cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) __allow_shared_memory(kernel, value);
  return cudaSuccess;
}

// The numbers that `__property` takes. From `__name` on it gives the letters of the chip's name.
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount, cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor,
  cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrL2CacheSize, cudaDevAttrClockRate, cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth, __memory_bytes, __name
};
struct cudaDeviceProp {
  char name[256];
  int multiProcessorCount = __property(0), major = __property(1), minor = __property(2);
  int maxThreadsPerMultiProcessor = __property(3), maxBlocksPerMultiProcessor = __property(4);
  size_t sharedMemPerMultiprocessor = __property(5), sharedMemPerBlockOptin = __property(6);
  int l2CacheSize = __property(7), clockRate = __property(8), memoryClockRate = __property(9), memoryBusWidth = __property(10);
  size_t totalGlobalMem = __property(__memory_bytes), sharedMemPerBlock = 49152, totalConstMem = 65536;
  int warpSize = 32, maxThreadsPerBlock = 1024, regsPerBlock = 65536, regsPerMultiprocessor = 65536;
  int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {INT_MAX, 65535, 65535};
};
__CALL cudaGetDevice(int* device) { *device = 0; return cudaSuccess; }
__CALL cudaGetDeviceCount(int* count) { *count = 1; return cudaSuccess; }
__CALL cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) { *value = __property(attribute); return cudaSuccess; }
__CALL cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  for (int i = 0; i < 32; i++) properties->name[i] = __property(__name + i);
  return cudaSuccess;
}

struct __output { char unused; };
__host__ __output operator<<(__output out, const char* text) { printf("%s", text); return out; }
__host__ __output operator<<(__output out, char letter) { printf("%c", letter); return out; }
template <class T> __host__ __output operator<<(__output out, T number) { printf(T(0.5) == 0.5 ? "%g" : "%d", number); return out; }

namespace std {
__output cout, cerr;
constexpr char endl = '\n';
template <class T> __host__ void fill(T* first, T* end, T value) { while (first != end) *first++ = value; }

// Its memory is never given back, and a copy shares it.
template <class T> struct vector {
  T* items;
  size_t count;
  __host__ vector(size_t length = 0) : items(new T[length]), count(length) {}
  __host__ vector(size_t length, T value) : items(new T[length]), count(length) { fill(begin(), end(), value); }
  __host__ T& operator[](size_t index) { return items[index]; }
  __host__ size_t size() { return count; }
  __host__ T* data() { return items; }
  __host__ T* begin() { return items; }
  __host__ T* end() { return items + count; }
};
}
