float on_host(float x) { return x; }
__device__ float on_device(float x) { return x; }
__global__ void kernel() {}
__global__ void a() { on_host(1); }  // error wrong-side: `on_host` is a host function
void b() { on_device(1); }  // error wrong-side: `on_device` is a `__device__` function
void c() { kernel(); }  // error wrong-side: `kernel` is a kernel
void d() { on_host<<<1, 1>>>(1); }  // error wrong-side: cannot be launched
int e() { return threadIdx.x; }  // error wrong-side: exists only in device code
void f() { __syncthreads(); }  // error wrong-side: `__syncthreads` is a `__device__` function
__global__ void g() { rand(); }  // error wrong-side: `rand` is a host function
__global__ void h() { new int; }  // warning unsupported: calls of `malloc` in device code

__global__ void a() { __shared__ int count = 0; }  // error type: cannot have an initialiser
__global__ void b() { __shared__ float tile[]; }  // error type: extern __shared__ float name[]
__global__ void c() { extern __shared__ float tile[32]; }  // error type: is `extern` and has none
__global__ void d(int n) { __shared__ float tile[n]; }  // error not-constant: `extern __shared__` in a kernel
void e() { __shared__ float tile[32]; }  // error type: a host function cannot have
void f() { __constant__ float weights[9]; }  // error type: Move it above the function

__global__ int kernel() { return 1; }  // error type: must return `void`

__global__ void main() {}  // error no-entry: must be a host function
