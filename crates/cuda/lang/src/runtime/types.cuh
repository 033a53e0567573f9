// The runtime's headers stand for all of CUDA's and C++'s own, and every program starts with them.
// A function that is declared as `= name` is supplied by the simulator. One with no side is for both.
// This one has the macros and the plain types.

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __cplusplus 201703L
#define __linux__ 1
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000
#define NULL nullptr
#define offsetof(type, field) ((size_t)&((type*)0)->field)
#define __builtin_expect(value, expected) (value)
#define __builtin_assume(holds) ((void)0)
#define __builtin_assume_aligned(pointer, bytes) ((void*)(pointer))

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
#define INT32_MIN INT_MIN
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define UINT8_MAX 255
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define UINT16_MAX 65535
#define LLONG_MAX 9223372036854775807ll
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ull
#define LONG_MAX LLONG_MAX
#define LONG_MIN LLONG_MIN
#define ULONG_MAX ULLONG_MAX
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULLONG_MAX
#define FLT_MAX 3.40282347e+38f
#define FLT_MIN 1.17549435e-38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY (1.0f / 0.0f)
#define CUDART_INF_F INFINITY
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)
#define MAXFLOAT FLT_MAX
#define NAN (0.0f / 0.0f)
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LOG2E 1.4426950408889634
#define CUDART_PI_F 3.141592654f
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define CUDART_NAN_F NAN
#define CUDART_PI M_PI
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define M_2_SQRTPI 1.1283791670955126

constexpr int warpSize = 32;
struct dim3 { unsigned x = 1, y = 1, z = 1; };

#define __VECTORS(name, T) \
  struct name##1 { T x; }; \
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
__VECTORS(longlong, long long)
__VECTORS(ulonglong, unsigned long long)
__VECTORS(short, short)
__VECTORS(ushort, unsigned short)
__VECTORS(char, char)
__VECTORS(uchar, unsigned char)

int printf(const char*, ...) = print;
void __assertion_failed(const char*) = fail;
void __trap() { __assertion_failed("!__trap()"); }
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assertion_failed(#__VA_ARGS__))

// The parser calls this for a long array of structs that have defaults.
template <class T> void __construct_each(T* first, size_t count) {
  for (size_t i = 0; i < count; i++) new (first + i) T;
}
