// The functions of mathematics, and the intrinsics on numbers.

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
__DERIVED(exp10, pow(decltype(x)(10), x)) __DERIVED(sinpi, sin(M_PI * x)) __DERIVED(cospi, cos(M_PI * x))
__DERIVED(sinh, (expm1(x) - expm1(-x)) / 2) __DERIVED(cosh, (exp(x) + exp(-x)) / 2)
double fma(double, double, double) = fma;
float fma(float, float, float) = fma;
float fmaf(float, float, float) = fma;
template <class A, class B> A min(A, B) = min;
template <class A, class B> A max(A, B) = max;
template <class T> T abs(T) = abs;
long labs(long) = abs;
long long llabs(long long) = abs;
unsigned umin(unsigned, unsigned) = min;
unsigned umax(unsigned, unsigned) = max;
long lroundf(float) = round;
long lround(double) = round;
long lrintf(float) = rint;
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return abs(x) == INFINITY; }
template <class T> bool isfinite(T x) { return abs(x) < INFINITY; }
template <class T> bool signbit(T x) { return copysign(1.0, double(x)) < 0; }
float hypotf(float x, float y) { return sqrt(double(x) * x + double(y) * y); }
double hypot(double x, double y) { return sqrt(x * x + y * y); }
float norm3df(float x, float y, float z) { return sqrtf(x * x + y * y + z * z); }
float rnorm3df(float x, float y, float z) { return rsqrtf(x * x + y * y + z * z); }
float fdimf(float x, float y) { return x <= y ? 0 : x - y; }
float ldexpf(float x, int power) { return x * exp2(double(power)); }
float normcdff(float x) { return erfcf(-x * float(M_SQRT1_2)) / 2; }
void sincos(double x, double* sine, double* cosine) { *sine = sin(x); *cosine = cos(x); }
void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x); *cosine = cosf(x); }

float __expf(float) = fast_exp;
float __logf(float) = fast_log;
float __log2f(float) = log2;
float __sinf(float) = fast_sin;
float __cosf(float) = fast_cos;
float __fdividef(float, float) = fast_div;
float fdividef(float x, float y) { return x / y; }
float __exp10f(float x) { return exp2f(x * 3.32192809f); }
float __fmaf_rn(float, float, float) = fma;
float __fsqrt_rn(float) = sqrt;
float __frsqrt_rn(float) = rsqrt;
float __fadd_rn(float x, float y) { return x + y; }
float __fsub_rn(float x, float y) { return x - y; }
float __fmul_rn(float x, float y) { return x * y; }
float __fdiv_rn(float x, float y) { return x / y; }
float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
float __tanhf(float) = tanh;
void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x); *cosine = __cosf(x); }
float __frcp_rn(float x) { return 1 / x; }
float __powf(float x, float y) { return exp2f(y * log2f(x)); }
float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
int __float2int_rn(float) = rint;
int __float2int_rz(float) = trunc;
int __float2int_rd(float) = floor;
int __float2int_ru(float) = ceil;
unsigned __float2uint_rn(float) = rint;
unsigned __float2uint_rz(float) = trunc;
float __int2float_rn(int x) { return x; }
float __uint2float_rn(unsigned x) { return x; }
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
int __clzll(unsigned long long) = clz;
int __ffsll(long long x) { return 64 - __clzll(x & -x); }
int __builtin_popcount(unsigned) = popc;
int __builtin_clz(unsigned) = clz;
int __builtin_ctz(unsigned x) { return __ffs(x) - 1; }
int __mulhi(int a, int b) { return (long long)a * b >> 32; }
unsigned __sad(int a, int b, unsigned sum) { return sum + (unsigned(max(a, b)) - min(a, b)); }
unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (max(a, b) - min(a, b)); }
int __mul24(int a, int b) { return a * b; }
unsigned __umul24(unsigned a, unsigned b) { return a * b; }
unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
