using namespace nvcuda;  // warning unsupported: tensor cores
__global__ void a() { wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums; }  // error unsupported: tensor cores
__global__ void b() { asm volatile("bar.sync 0;"); }  // error unsupported: inline PTX
__global__ void c() { __nv_fp8_e4m3 x; }  // error unsupported: 8-bit floats
__global__ void d() { cooperative_groups::this_grid().sync(); }  // error unsupported: `sync` is not among the members of `grid_group`
__global__ void e() { cuda::barrier<cuda::thread_scope_block> barrier; }  // error unsupported: libcu++
__global__ void f() { __pipeline_commit(); }  // error unsupported: asynchronous copies
__global__ void g() { a<<<1, 1>>>(); }  // error unsupported: launches from device code
__global__ void h() { tex2D<float>(0, 0, 0); }  // error unsupported: textures
__global__ void i() { __match_any_sync(~0u, 1); }  // error unsupported: `__match_any_sync` is not among
int main() { for (auto kernel : {a, b, c, d, e, f, g, h, i}) kernel<<<1, 1>>>(); }

void a() { cublasHandle_t handle; }  // error unsupported: libraries are not supported, and this uses `cublasHandle_t`
void b() { thrust::device_vector<float> x; }  // error unsupported: `thrust`
void c() { std::map<int, int> x; }  // error unsupported: `std::map` is not among
void d() { std::vector<int>().erase(0); }  // error unsupported: `erase` is not among the members of `vector<int>`
void e() { FILE* file = fopen("data", "r"); }  // error unsupported: files and input
void f() { try {} catch (...) {} }  // error unsupported: `try` and `catch`
void g() { int (*pointer)() = [] { return 1; }; }  // error unsupported: lambdas as pointers
void h() { int2 v = {.x = 1}; }  // error unsupported: initialisers that name their fields
void i() { again: goto again; }  // error unsupported: only jump forwards
void j() { int x = ({ 1; }); }  // error unsupported: statements inside an expression
void k() { cudaGraph_t graph; }  // error unsupported: graphs
int main() { a(), b(), c(), d(), e(), f(), g(), h(), i(), j(), k(); }

void unused() { cublasHandle_t handle; }  // warning unsupported: Nothing uses `unused`, so it is left out
torch::Tensor forward(torch::Tensor x) { return x; }  // warning unsupported: `forward` is left out
class Unused { virtual void f(); };  // warning unsupported: classes
template <class... Types> struct Tuple {};  // warning unsupported: variadic templates that are not functions
struct Flags { int low : 4; };  // warning unsupported: bit fields
struct Number { friend Number operator-(Number); };  // warning unsupported: `friend`
struct Base {};
struct Derived : Base {};  // warning unsupported: structs that inherit
struct Outside { Outside(); void run(); };
Outside::Outside() {}  // warning unsupported: defined outside
void Outside::run() {}  // warning unsupported: defined outside

class Timer { public: void start() {} };  // error unsupported: classes are not supported
int main() { Timer timer; }  // also

struct Buffer { ~Buffer() {} };  // error unsupported: structs with destructors
int main() { Buffer buffer; }  // also

template <class T> class Matrix { T* cells; };  // error unsupported: classes are not supported
int main() { Matrix<float> matrix; }  // also

template <class T> T twice(T x) { return 2 * x; }
template <> __nv_fp8_e4m3 twice(__nv_fp8_e4m3 x) { return x; }  // error unsupported: 8-bit floats

template <class... Types> int sum(Types... values) { return (values + ...); }  // error unsupported: fold expressions
int main() { sum(1, 2); }  // also

int main() { puts(R"(raw)"); }  // error unsupported: raw and wide strings

#pragma pack(1)  // error unsupported: pragmas such as `pack`

using namespace std;
int main() { unordered_map<int, int> counts; }  // error unknown-name: it is not among the parts that are supported
