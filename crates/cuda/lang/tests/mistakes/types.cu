__global__ void kernel(int* out) { out[threadidx.x] = 1; }  // error unknown-name: Did you mean `threadIdx`?
void b(float4 v) { v.q = 1; }  // error unknown-name: `float4` has no member `q`
void c(float4* v) { v.x = 1; }  // error type: Use `->` on a pointer
void d() { float* p = malloc(4); }  // error type: `void*` cannot be converted to `float*`
void e(const float* p) { p[0] = 1; }  // error type: this is `const`
void f(const float* p) { float* q = p; }  // error type: `const float*` cannot be converted to `float*`
void g(float x) { x % 2; }  // error type: there is no `%` for `float` and `int`
void h(float* p, float i) { p[i]; }  // error type: there is no `[]`
void i(float4 a) { a + a; }  // error type: there is no `+` for `float4` and `float4`
void j(int x) { x + 1 = 2; }  // error type: cannot be assigned to
void k(int x) { x(1); }  // error type: no function
void l(float* p) { (float)p; }  // error type: cannot be cast

void a(int n) { float sized[n][n]; }  // error not-constant: use `malloc` on the host
void b() { int x; int x; }  // error redefined: `x` is declared twice
void c() { int pair[2] = {1, 2, 3}; }  // error type: too many values
void d() { return 1; }  // error type: returns `void`
int e() { return; }  // error type: must return a `int`
void f() { int& nothing; }  // error type: a reference needs an initialiser
void g() { int float x; }  // error type: `int float` is not a type
void h() { float none[4 / 8]; }  // error type: length cannot be 0
void i(float x) { switch (x) {} }  // error type: needs an integer
void j(float2 v) { printf("%f", v); }  // error type: only numbers and pointers
void k(int n) { static int first = n; }  // error type: before the program starts
void l(int n) { [] { return n; }(); }  // error type: does not capture `n`

int twice(int x) { return 2 * x; }
void a() { twice(1, 2); }  // error no-overload: `twice` takes 1 argument, not 2
__device__ void b(short* p) { atomicAdd(p, 1); }  // error no-overload: no `atomicAdd` takes (short*, int)
__device__ void c(float4 v) { __shfl_xor_sync(~0u, v, 1); }  // error no-overload: takes numbers, not a `float4`
__device__ void d(int x) { __shfl_down(x, 1); }  // error unknown-name: Use `__shfl_down_sync`
void e(int (*pointer)(int)) { pointer(); }  // error no-overload: takes 1 argument, not 0
void f() { void (*pointer)(int) = twice; }  // error type: cannot be converted

int declared();
int main() { return declared(); }  // error undefined: `declared` is declared, but has no body

void f() {}  // also
void f() {}  // error redefined: `f` is defined twice

int main() { cudaMemCpy(0, 0, 0); }  // error unsupported: Did you mean `cudaMemcpy`?

void b() { auto [x, y] = float3{}; }  // error type: `float3` has 3 fields, not 2

float forgetful(float x) { x *= 2; }  // warning no-return: has no `return`

struct Counter { int count; void add() { count++; } };
void f(const Counter& counter) { counter.add(); }  // error type: `add` is not a `const` method

template <int TILE> void tiled() {
  static_assert(TILE % 4 == 0, "a tile is made of float4s");  // error static-assert: a tile is made of float4s
}
int main() { tiled<6>(); }  // also

template <int N> void sized() {}
template <class T> void same(T a, T b) {}
template <class T> struct Box { T item; };
void a(int n) { sized<n>(); }  // error not-constant: a template's argument
void b() { sized(); }  // error template: `N` is not given
void c() { sized<int>(); }  // error template: `N` must be a number
void d() { same(1, 2.5f); }  // error template: disagree on the template's `T`
void e() { Box box; }  // error template: needs its arguments
void f() { Box<int, int> box; }  // error template: takes 1 argument, not 2
void g(int n) { if constexpr (n) {} }  // error not-constant: `if constexpr`

struct Opaque { int x; };
int main() {
  Opaque items[2];
  std::sort(items, items + 2);  // error type: there is no `<` for
}

void a(int n) { int counts[n] = {0}; }  // error type: cannot have an initialiser
void b(int n) { static int counts[n]; }  // error not-constant: Only the first length of a host function's own array
void c(int n) { int (*rows)[n]; }  // error not-constant: an array's length
__device__ void d(int n) { float sums[n]; }  // error not-constant: an array's length
