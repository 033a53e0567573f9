// The preprocessor.
#include <cstdio>
#define NDEBUG
#include <cassert>

#define TEXT(x) #x
#define EXPANDED(x) TEXT(x)
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a##b##c
#define SIZE 4
#define SQUARE(x) ((x) * (x))
#define LOG(format, ...) printf(format "\n", ##__VA_ARGS__)
#define NAMED(arguments...) printf(arguments)
#define CALL(f, x) f(x)
#define EMPTY
#define REPEAT(n, body) \
  do {                  \
    _Pragma("unroll")   \
    for (int i = 0; i < (n); i++) { body; } /* A comment
    may go on. */ \
  } while (0)
int itself = 1;
#define itself (itself + 1)

#if defined(SIZE) && SIZE * 2 == 8 && !defined MISSING && (MISSING ? 0 : 'a' == 97) && __has_include(<cstdio>)
const char* branch = "first";
#elif 1 / 1
#error This isn't read.
#else
#endif
#ifdef MISSING
#if nonsense (
#endif
#elif -1 < 0 && (1 << 40) >> 39 == 2 && !__has_include("missing.h")
const char* other = "second";
#endif

int main() {
  LOG("%s %s", branch, other);
  LOG("none");
  NAMED("%s|%s|%s\n", TEXT(SIZE), EXPANDED(SQUARE(SIZE + 1)), TEXT("a\n"   'b' c));
  int JOIN(value, SIZE) = JOIN(1, 2) + JOIN(, 3) + JOIN3(4, , 5) EMPTY;
  LOG("%d %d %d %d", valueSIZE, CALL(SQUARE, SQUARE(2)), itself, __LINE__);
  int SQUARE = 0;
  REPEAT(SIZE, SQUARE += SQUARE(i));
  // This comment goes on \
  SQUARE = 0;
#undef SIZE
#define SIZE 5
  assert(SIZE == 4);
  LOG("%d %d %s %d", SQUARE,
#if SIZE == 5
      SIZE,
#endif
      __func__, (1 and not 0) or 0);
}
