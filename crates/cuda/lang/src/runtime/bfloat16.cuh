// The functions on `__nv_bfloat16` and `__nv_bfloat162`.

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
__SIXTEEN_BIT_ARITHMETIC(nv_bfloat16, nv_bfloat162)
