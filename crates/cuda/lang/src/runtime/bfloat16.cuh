// `__nv_bfloat16`, as the high half of a `float`. Its arithmetic is done in `float`, and rounded by integer operations.

struct __nv_bfloat16 {
  unsigned short __bits;
  __nv_bfloat16() = default;
  __nv_bfloat16(float value) {
    unsigned bits = __float_as_uint(value);
    __bits = value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  operator float() const { return __uint_as_float(unsigned(__bits) << 16); }
};
struct __align__(4) __nv_bfloat162 { __nv_bfloat16 x, y; };
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

nv_bfloat16 __float2bfloat16(float x) { return x; }
nv_bfloat16 __float2bfloat16_rn(float x) { return x; }
float __bfloat162float(nv_bfloat16 x) { return x; }
nv_bfloat162 __floats2bfloat162_rn(float x, float y) { return {x, y}; }
nv_bfloat162 __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
nv_bfloat162 __float2bfloat162_rn(float x) { return {x, x}; }
float2 __bfloat1622float2(nv_bfloat162 a) { return {a.x, a.y}; }
float __low2float(nv_bfloat162 a) { return a.x; }
float __high2float(nv_bfloat162 a) { return a.y; }

#define __BFLOAT_ARITHMETIC(sign, name) \
  nv_bfloat16 operator sign(nv_bfloat16 a, nv_bfloat16 b) { return float(a) sign float(b); } \
  nv_bfloat162 operator sign(nv_bfloat162 a, nv_bfloat162 b) { return {a.x sign b.x, a.y sign b.y}; } \
  nv_bfloat16& operator sign##=(nv_bfloat16& a, nv_bfloat16 b) { return a = a sign b; } \
  nv_bfloat162& operator sign##=(nv_bfloat162& a, nv_bfloat162 b) { return a = a sign b; } \
  nv_bfloat16 name(nv_bfloat16 a, nv_bfloat16 b) { return a sign b; } \
  nv_bfloat162 name##2(nv_bfloat162 a, nv_bfloat162 b) { return a sign b; }
__BFLOAT_ARITHMETIC(+, __hadd) __BFLOAT_ARITHMETIC(-, __hsub) __BFLOAT_ARITHMETIC(*, __hmul) __BFLOAT_ARITHMETIC(/, __hdiv)
#define __BFLOAT_ORDER(sign) bool operator sign(nv_bfloat16 a, nv_bfloat16 b) { return float(a) sign float(b); }
__BFLOAT_ORDER(==) __BFLOAT_ORDER(!=) __BFLOAT_ORDER(<) __BFLOAT_ORDER(<=) __BFLOAT_ORDER(>) __BFLOAT_ORDER(>=)
nv_bfloat16 operator-(nv_bfloat16 a) { return -float(a); }
nv_bfloat16 __hmax(nv_bfloat16 a, nv_bfloat16 b) { return fmaxf(a, b); }
nv_bfloat16 __hmin(nv_bfloat16 a, nv_bfloat16 b) { return fminf(a, b); }
nv_bfloat16 __hfma(nv_bfloat16 a, nv_bfloat16 b, nv_bfloat16 c) { return fmaf(a, b, c); }
nv_bfloat162 __hfma2(nv_bfloat162 a, nv_bfloat162 b, nv_bfloat162 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#define __SHUFFLE_BFLOAT(name) \
  __device__ nv_bfloat16 name(unsigned mask, nv_bfloat16 value, int lane, int width = 32) { \
    value.__bits = name(mask, unsigned(value.__bits), lane, width); \
    return value; \
  }
__SHUFFLE_BFLOAT(__shfl_sync) __SHUFFLE_BFLOAT(__shfl_up_sync) __SHUFFLE_BFLOAT(__shfl_down_sync) __SHUFFLE_BFLOAT(__shfl_xor_sync)
