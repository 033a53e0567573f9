// Literals, promotions, wrapping, and conversions between the types of numbers.
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>

int opaque(int x) { return x; }

int main() {
  printf("%d %d %d %d %d\n", 0x1F, 017, 0b101, 1'000'000, 'a' + '\n' + '\x41' + '\101' + '\a');
  printf("%zu %zu %zu %zu %zu\n", sizeof(1), sizeof(1l), sizeof(2147483648), sizeof(0xffffffff), sizeof(1.f));
  printf("%zu %zu %zu\n", sizeof('a' + 'b'), sizeof(1 < 2), sizeof(1ull + 1.f));
  int minus = opaque(-7);
  printf("%d %d %d %d\n", minus / 2, minus % 2, minus >> 1, -minus << 3);
  printf("%u %u %d %d\n", minus / 2u, unsigned(minus) >> 28, minus < 1u, minus < 1l);
  printf("%ld %lu\n", long(minus) * 1000000000, (unsigned long)minus / 3);
  unsigned char byte = opaque(250);
  byte += 10;
  signed char small = opaque(127);
  small++;
  short narrow = opaque(40000);
  printf("%d %d %d %d %d\n", byte, small, narrow, ~byte, (uint16_t)minus);
  bool flag = opaque(256);
  flag += 1;
  printf("%d %d %d\n", flag, !flag, flag + flag);
  printf("%d %d %u %ld\n", int(-2.9f), int(2.9), unsigned(3e9), long(-1e12));
  float sum = 0;
  for (int i = 0; i < 1000; i++) sum += 0.1f;
  float wide = 1;
  wide *= 1.1;
  int cut = 7;
  cut *= 1.5;
  printf("%.9f %.9f %d %.1f\n", sum, wide, cut, float(opaque(16777217)));
  printf("%.6f %.6f %.6f %.6f %.6f\n", sqrtf(2), exp(1.0), std::pow(2, 10), std::fabs(-1.5f), fmodf(7.5f, 2));
  printf("%.1f %.1f %.1f %.1f %.1f\n", floorf(-2.5f), ceil(-2.5), roundf(2.5f), rintf(2.5f), truncf(-2.5f));
  printf("%.6f %.6f %.6f %.6f\n", tanhf(0.5f), erff(0.5f), log10(1000.0), std::hypot(3.0, 4.0));
  printf("%d %d %d %d\n", std::isnan(NAN), std::isinf(-INFINITY), std::isfinite(FLT_MAX), fmaxf(NAN, 1) == 1);
  printf("%d %d %u\n", std::numeric_limits<int>::max(), std::numeric_limits<int>::min(), std::numeric_limits<unsigned>::max());
  printf("%d %d\n", std::numeric_limits<float>::lowest() == -FLT_MAX, std::numeric_limits<int8_t>::min());
  printf("%d %d %d\n", 1 + 2 * 3 << 1 & 15 | 16 ^ 3, opaque(1) ? 2 : opaque(0) ? 3 : 4, (opaque(1), 5));
  float one = 1;
  printf("%x %d\n", *reinterpret_cast<unsigned*>(&one), __builtin_popcount(opaque(255)));
  uint64_t hash = 14695981039346656037ull;
  for (char letter : "hash") hash = (hash ^ letter) * 1099511628211ull;
  printf("%lu %ld\n", hash, size_t{3} + int{});
}
