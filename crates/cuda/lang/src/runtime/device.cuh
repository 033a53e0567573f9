// The types, mathematics and warp functions that every program has, whichever headers it includes.
// A function that is declared as `= name` is supplied by the simulator. One with no side is for both.

#define __CUDACC__ 1
#define __NVCC__ 1
#define __cplusplus 201703L
#define CUDART_VERSION 12000
#define NULL nullptr

typedef unsigned long size_t, uint64_t, uintptr_t, ulong;
typedef long ptrdiff_t, ssize_t, int64_t, intptr_t;
typedef unsigned uint, uint32_t;
typedef int int32_t;
typedef short int16_t;
typedef unsigned short ushort, uint16_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef __half half;

#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define LLONG_MAX 9223372036854775807ll
#define FLT_MAX 3.40282347e+38f
#define FLT_MIN 1.17549435e-38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY (1.0f / 0.0f)
#define CUDART_INF_F INFINITY
#define HUGE_VALF INFINITY
#define NAN (0.0f / 0.0f)
#define M_E 2.718281828459045
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define M_2_SQRTPI 1.1283791670955126

constexpr int warpSize = 32;
struct dim3 { unsigned x = 1, y = 1, z = 1; };

#define __VECTORS(name, T) \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct name##3 { T x, y, z; }; \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  name##2 make_##name##2(T x, T y) { return {x, y}; } \
  name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(float, float)
__VECTORS(double, double)
__VECTORS(int, int)
__VECTORS(uint, unsigned)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(char, char)
__VECTORS(uchar, unsigned char)

// The one on doubles comes first, so that an integer argument picks it.
#define __MATH(name, builtin) double name(double) = builtin; float name(float) = builtin; float name##f(float) = builtin;
#define __MATH2(name, builtin) double name(double, double) = builtin; float name(float, float) = builtin; float name##f(float, float) = builtin;
#define __DERIVED(name, formula) double name(double x) { return formula; } float name(float x) { return formula; } float name##f(float x) { return formula; }
__MATH(fabs, abs) __MATH(floor, floor) __MATH(ceil, ceil) __MATH(trunc, trunc) __MATH(round, round) __MATH(rint, rint)
__MATH(nearbyint, rint) __MATH(sqrt, sqrt) __MATH(rsqrt, rsqrt) __MATH(cbrt, cbrt) __MATH(exp, exp) __MATH(exp2, exp2)
__MATH(expm1, expm1) __MATH(log, log) __MATH(log2, log2) __MATH(log1p, log1p) __MATH(sin, sin) __MATH(cos, cos)
__MATH(tan, tan) __MATH(asin, asin) __MATH(acos, acos) __MATH(atan, atan) __MATH(tanh, tanh) __MATH(erf, erf)
__MATH2(fmin, min) __MATH2(fmax, max) __MATH2(pow, pow) __MATH2(fmod, fmod) __MATH2(atan2, atan2) __MATH2(copysign, copysign)
__DERIVED(log10, log(x) / log(decltype(x)(10))) __DERIVED(erfc, 1 - erf(x))
__DERIVED(sinh, (expm1(x) - expm1(-x)) / 2) __DERIVED(cosh, (exp(x) + exp(-x)) / 2)
double fma(double, double, double) = fma;
float fma(float, float, float) = fma;
float fmaf(float, float, float) = fma;
template <class A, class B> A min(A, B) = min;
template <class A, class B> A max(A, B) = max;
template <class T> T abs(T) = abs;
long labs(long) = abs;
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return abs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return abs(x) < INFINITY; }
float hypotf(float x, float y) { return sqrtf(x * x + y * y); }
void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x); *cosine = cosf(x); }

float __expf(float) = fast_exp;
float __logf(float) = fast_log;
float __log2f(float) = log2;
float __sinf(float) = fast_sin;
float __cosf(float) = fast_cos;
float __fdividef(float, float) = fast_div;
float __fmaf_rn(float, float, float) = fma;
float __fsqrt_rn(float) = sqrt;
float __frsqrt_rn(float) = rsqrt;
float __frcp_rn(float x) { return 1 / x; }
float __powf(float x, float y) { return exp2f(y * log2f(x)); }
float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
int __float2int_rn(float) = rint;
int __float2int_rz(float) = trunc;
int __float2int_rd(float) = floor;
int __float_as_int(float) = bits;
unsigned __float_as_uint(float) = bits;
float __int_as_float(int) = bits;
float __uint_as_float(unsigned) = bits;
long long __double_as_longlong(double) = bits;
double __longlong_as_double(long long) = bits;
int __popc(unsigned) = popc;
int __popcll(unsigned long long) = popc;
int __clz(unsigned) = clz;
unsigned __brev(unsigned) = brev;
int __ffs(int x) { return 32 - __clz(x & -x); }
int __mul24(int a, int b) { return a * b; }
unsigned __umul24(unsigned a, unsigned b) { return a * b; }
unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }

struct __align__(4) __half2 { half x, y; };
typedef __half2 half2;
half __float2half(float x) { return x; }
half __float2half_rn(float x) { return x; }
float __half2float(half x) { return x; }
half __hadd(half a, half b) { return a + b; }
half __hsub(half a, half b) { return a - b; }
half __hmul(half a, half b) { return a * b; }
half __hdiv(half a, half b) { return a / b; }
half __hfma(half, half, half) = fma;
half __hmax(half, half) = max;
half __hmin(half, half) = min;
half hexp(half) = fast_exp;
half hsqrt(half) = sqrt;
half2 make_half2(half x, half y) { return {x, y}; }
half2 __halves2half2(half x, half y) { return {x, y}; }
half2 __floats2half2_rn(float x, float y) { return {x, y}; }
half2 __float2half2_rn(float x) { return {x, x}; }
half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
float2 __half22float2(half2 a) { return {a.x, a.y}; }
float __low2float(half2 a) { return a.x; }
float __high2float(half2 a) { return a.y; }
half2 operator+(half2 a, half2 b) { return {a.x + b.x, a.y + b.y}; }
half2 operator-(half2 a, half2 b) { return {a.x - b.x, a.y - b.y}; }
half2 operator*(half2 a, half2 b) { return {a.x * b.x, a.y * b.y}; }
half2 __hadd2(half2 a, half2 b) { return a + b; }
half2 __hsub2(half2 a, half2 b) { return a - b; }
half2 __hmul2(half2 a, half2 b) { return a * b; }
half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

template <class T> __device__ T __ldg(const T* address) { return *address; }
template <class T> __device__ T __ldcs(const T* address) { return *address; }
template <class T> __device__ T __ldcg(const T* address) { return *address; }
template <class T> __device__ void __stcs(T* address, T value) { *address = value; }

__device__ void __syncthreads() = barrier;
__device__ int __syncthreads_count(int) = barrier;
__device__ int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }
__device__ int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
__device__ void __syncwarp(unsigned = 0xffffffff) = warp_barrier;
__device__ void __threadfence() = fence;
__device__ void __threadfence_block() = fence;
template <class T> __device__ T __shfl_sync(unsigned, T, int, int = 32) = shuffle;
template <class T> __device__ T __shfl_up_sync(unsigned, T, int, int = 32) = shuffle_up;
template <class T> __device__ T __shfl_down_sync(unsigned, T, int, int = 32) = shuffle_down;
template <class T> __device__ T __shfl_xor_sync(unsigned, T, int, int = 32) = shuffle_xor;
__device__ unsigned __ballot_sync(unsigned, bool) = ballot;
__device__ int __all_sync(unsigned, bool) = all;
__device__ int __any_sync(unsigned mask, bool holds) { return __ballot_sync(mask, holds) != 0; }
__device__ unsigned __activemask(unsigned = 0, bool = true) = active;

#define __ATOMIC(name, builtin) \
  __device__ int name(int*, int) = builtin; \
  __device__ unsigned name(unsigned*, unsigned) = builtin; \
  __device__ unsigned long long name(unsigned long long*, unsigned long long) = builtin;
__ATOMIC(atomicAdd, atomic_add) __ATOMIC(atomicSub, atomic_sub) __ATOMIC(atomicExch, atomic_exchange)
__ATOMIC(atomicMin, atomic_min) __ATOMIC(atomicMax, atomic_max)
__ATOMIC(atomicAnd, atomic_and) __ATOMIC(atomicOr, atomic_or) __ATOMIC(atomicXor, atomic_xor)
__device__ float atomicAdd(float*, float) = atomic_add;
__device__ double atomicAdd(double*, double) = atomic_add;
__device__ half atomicAdd(half*, half) = atomic_add;
__device__ float atomicExch(float*, float) = atomic_exchange;
__device__ unsigned atomicInc(unsigned*, unsigned) = atomic_increment;
__device__ int atomicCAS(int*, int, int) = atomic_swap;
__device__ unsigned atomicCAS(unsigned*, unsigned, unsigned) = atomic_swap;
__device__ unsigned long long atomicCAS(unsigned long long*, unsigned long long, unsigned long long) = atomic_swap;

int printf(const char*, ...) = print;
void __assertion_failed(const char*) = fail;
#define assert(condition) ((condition) ? (void)0 : __assertion_failed(#condition))
#define __builtin_expect(value, expected) (value)

namespace std {
template <class T> void swap(T& a, T& b) { T first = a; a = b; b = first; }
template <class T> struct numeric_limits {
  static constexpr bool is_integer = T(0.5) == 0;
  static constexpr T infinity() { return INFINITY; }
  static constexpr T max() { return is_integer ? T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < 0))) : T(sizeof(T) == 8 ? DBL_MAX : sizeof(T) == 4 ? FLT_MAX : 65504); }
  static constexpr T lowest() { return !is_integer ? -max() : T(-1) < 0 ? -max() - 1 : 0; }
  static constexpr T min() { return is_integer ? lowest() : T(sizeof(T) == 8 ? DBL_MIN : FLT_MIN); }
  static constexpr T epsilon() { return sizeof(T) == 8 ? DBL_EPSILON : FLT_EPSILON; }
};
}
