// The functions on `half` and `half2`. An operation on a `half2` is two on its halves, which the timing joins.

// These are the functions that `__nv_bfloat16` has too. `T` is the number, and `T2` is a pair of them.
#define __PAIR_OPERATOR(T, T2, sign, name) \
  T2 operator sign(T2 a, T2 b) { return {a.x sign b.x, a.y sign b.y}; } \
  T2& operator sign##=(T2& a, T2 b) { return a = a sign b; } \
  T name(T a, T b) { return a sign b; } \
  T2 name##2(T2 a, T2 b) { return a sign b; }
#define __SIXTEEN_BIT_ARITHMETIC(T, T2) \
  __PAIR_OPERATOR(T, T2, +, __hadd) __PAIR_OPERATOR(T, T2, -, __hsub) \
  __PAIR_OPERATOR(T, T2, *, __hmul) __PAIR_OPERATOR(T, T2, /, __hdiv) \
  T __hfma(T, T, T) = fma; \
  T __hmax(T, T) = max; \
  T __hmin(T, T) = min; \
  T __habs(T) = abs; \
  T __hneg(T x) { return -x; } \
  bool __hisnan(T x) { return x != x; } \
  bool __heq(T a, T b) { return a == b; } \
  bool __hlt(T a, T b) { return a < b; } \
  bool __hle(T a, T b) { return a <= b; } \
  bool __hgt(T a, T b) { return a > b; } \
  bool __hge(T a, T b) { return a >= b; } \
  T hlog(T) = fast_log; \
  T hrsqrt(T) = rsqrt; \
  T hrcp(T x) { return 1 / x; } \
  T hexp(T) = fast_exp; \
  T hsqrt(T) = sqrt; \
  float __low2float(T2 a) { return a.x; } \
  float __high2float(T2 a) { return a.y; } \
  T2 __lowhigh2highlow(T2 a) { return {a.y, a.x}; } \
  T2 operator-(T2 a) { return {-a.x, -a.y}; } \
  T2 __h2div(T2 a, T2 b) { return a / b; } \
  T2 __hneg2(T2 a) { return -a; } \
  T2 __habs2(T2 a) { return {__habs(a.x), __habs(a.y)}; } \
  T2 __hmax2(T2 a, T2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; } \
  T2 __hmin2(T2 a, T2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; } \
  T2 h2exp(T2 a) { return {hexp(a.x), hexp(a.y)}; } \
  T2 h2sqrt(T2 a) { return {hsqrt(a.x), hsqrt(a.y)}; } \
  T2 __hfma2(T2 a, T2 b, T2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

struct __align__(4) __half2 { half x, y; };
typedef __half2 half2;
__SIXTEEN_BIT_ARITHMETIC(half, half2)
half __float2half(float x) { return x; }
half __float2half_rn(float x) { return x; }
float __half2float(half x) { return x; }
half __double2half(double x) { return x; }
half __int2half_rn(int x) { return x; }
int __half2int_rn(half) = rint;
unsigned short __half_as_ushort(half) = bits;
half __ushort_as_half(unsigned short) = bits;
half2 make_half2(half x, half y) { return {x, y}; }
half2 __halves2half2(half x, half y) { return {x, y}; }
half2 __floats2half2_rn(float x, float y) { return {x, y}; }
half2 __float2half2_rn(float x) { return {x, x}; }
half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
float2 __half22float2(half2 a) { return {a.x, a.y}; }
half __low2half(half2 a) { return a.x; }
half __high2half(half2 a) { return a.y; }
half2 __half2half2(half x) { return {x, x}; }
half2 __low2half2(half2 a) { return {a.x, a.x}; }
half2 __high2half2(half2 a) { return {a.y, a.y}; }

unsigned __packed(half2 a) { return __half_as_ushort(a.x) | (unsigned)__half_as_ushort(a.y) << 16; }
half2 __unpacked(unsigned bits) { return {__ushort_as_half(bits), __ushort_as_half(bits >> 16)}; }
