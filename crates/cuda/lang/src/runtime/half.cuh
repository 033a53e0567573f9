// The functions on `half` and `half2`. An operation on a `half2` is two on its halves.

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
half __habs(half) = abs;
half __hneg(half x) { return -x; }
half __double2half(double x) { return x; }
half __int2half_rn(int x) { return x; }
int __half2int_rn(half) = rint;
unsigned short __half_as_ushort(half) = bits;
half __ushort_as_half(unsigned short) = bits;
bool __hisnan(half x) { return x != x; }
bool __heq(half a, half b) { return a == b; }
bool __hlt(half a, half b) { return a < b; }
bool __hle(half a, half b) { return a <= b; }
bool __hgt(half a, half b) { return a > b; }
bool __hge(half a, half b) { return a >= b; }
half hlog(half) = fast_log;
half hrsqrt(half) = rsqrt;
half hrcp(half x) { return 1 / x; }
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
half __low2half(half2 a) { return a.x; }
half __high2half(half2 a) { return a.y; }
half2 __half2half2(half x) { return {x, x}; }
half2 __low2half2(half2 a) { return {a.x, a.x}; }
half2 __high2half2(half2 a) { return {a.y, a.y}; }
half2 __lowhigh2highlow(half2 a) { return {a.y, a.x}; }
half2 operator-(half2 a) { return {-a.x, -a.y}; }
half2 operator/(half2 a, half2 b) { return {a.x / b.x, a.y / b.y}; }
half2 operator+(half2 a, half2 b) { return {a.x + b.x, a.y + b.y}; }
half2 operator-(half2 a, half2 b) { return {a.x - b.x, a.y - b.y}; }
half2 operator*(half2 a, half2 b) { return {a.x * b.x, a.y * b.y}; }
half2& operator+=(half2& a, half2 b) { return a = a + b; }
half2& operator-=(half2& a, half2 b) { return a = a - b; }
half2& operator*=(half2& a, half2 b) { return a = a * b; }
half2& operator/=(half2& a, half2 b) { return a = a / b; }
half2 __h2div(half2 a, half2 b) { return a / b; }
half2 __hneg2(half2 a) { return -a; }
half2 __habs2(half2 a) { return {__habs(a.x), __habs(a.y)}; }
half2 __hmax2(half2 a, half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
half2 __hmin2(half2 a, half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
half2 h2exp(half2 a) { return {hexp(a.x), hexp(a.y)}; }
half2 __hadd2(half2 a, half2 b) { return a + b; }
half2 __hsub2(half2 a, half2 b) { return a - b; }
half2 __hmul2(half2 a, half2 b) { return a * b; }
half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

unsigned __packed(half2 a) { return __half_as_ushort(a.x) | (unsigned)__half_as_ushort(a.y) << 16; }
half2 __unpacked(unsigned bits) { return {__ushort_as_half(bits), __ushort_as_half(bits >> 16)}; }
