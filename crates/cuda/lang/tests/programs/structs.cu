// Structs and unions: their layout, constructors, methods, operators and copies.
#include <cstddef>
#include <cstdio>

namespace geometry {
struct Vec {
  float x, y;
  Vec() = default;
  Vec(float both) : Vec(both, both) {}
  Vec(float x, float y) : x{x}, y(y) {}
  Vec operator-() const { return {-x, -y}; }
  Vec& operator+=(const Vec& other) { x += other.x; y += other.y; return *this; }
  float& operator[](int at) { return *(&x + at); }
  float operator[](int at) const { return at ? -y : -x; }
  float dot(Vec other) const { return x * other.x + y * other.y; }
  static Vec unit() { return Vec(1, 0); }
};
Vec operator-(Vec a, Vec b) { return a += -b; }
bool operator==(const Vec& a, const Vec& b) { return a.x == b.x && a.y == b.y; }
}

struct Padded { char a; double b; short c; };
struct alignas(16) Aligned { int a; };
struct Attributed { char a; int b __attribute__((aligned(8))); } __attribute__((aligned(32)));
typedef struct { int rows, columns; float* cells; } Matrix;
struct Defaults { int a = 1, b = a + 1; int c[2] = {3, 4}; };
struct Nested { Defaults inner; struct Part { int x, y; } parts[2]; static constexpr int COUNT = 2; };
union Bits { float number; unsigned word; unsigned char bytes[4]; };
struct Tagged { int tag; union { int whole; struct { short low, high; }; }; };
enum Colour { Red, Green = 5, Blue };
enum class Left : char { None, Some };
enum class Right { Some, None };
typedef enum Mode { Fast = 1 << 2 } Mode;

struct Fixed {
  int sixteenths;
  Fixed() = default;
  Fixed(float value) : sixteenths(value * 16) {}
  operator float() const { return sixteenths / 16.0f; }
  explicit operator bool() const { return sixteenths > 16; }
};

int copies = 0;
struct Counted {
  int value = 0;
  Counted() {}
  Counted(const Counted& other) : value(other.value + 1) { copies++; }
  Counted& operator=(const Counted& other) { value = other.value + 100; return *this; }
  Counted& operator=(int given) { value = given; return *this; }
};
struct Holder { int plain; Counted pair[2]; };
int taken(Counted counted) { return counted.value; }
auto made(int rows) { return Matrix{rows, 2 * rows}; }

int main() {
  geometry::Vec v(3, 4), w = 2.0f;
  v += geometry::Vec::unit();
  v[1] = 5;
  const geometry::Vec fixed = v - w;
  printf("%.0f %.0f %.0f %d\n", fixed[0], v.dot({1, 2}), v.dot(1.0f), v - v == geometry::Vec(0));
  printf("%zu %zu %zu %zu %zu\n", sizeof(Padded), offsetof(Padded, c), sizeof(Aligned), alignof(Attributed), offsetof(Attributed, b));
  Matrix m = made(3), n = m;
  n.rows++;
  m = n.rows > 3 ? n : made(9);
  printf("%d %d %d\n", m.rows, m.columns, m.cells == nullptr);
  Nested nested = {{7}, 1, 2, {3}};
  Defaults many[40], *more = new Defaults[30];
  printf("%d %d %d %d %d %d\n", nested.inner.b, nested.parts[0].y, nested.parts[1].y, nested.COUNT, many[39].c[1], more[29].b);
  Bits bits = {1.0f};
  Tagged tagged{};
  tagged.high = 1;
  printf("%x %d %d %zu\n", bits.word, bits.bytes[3], tagged.whole, sizeof tagged);
  printf("%d %d %d %d %zu\n", Blue, int(Left::Some), static_cast<int>(Right::Some), Mode::Fast, sizeof(Left));
  Counted first, second = first;
  first = second;
  printf("%d %d ", first.value, taken(second));
  second = 7;
  Holder holder{5}, other = holder;
  holder = other;
  printf("%d %d %d %d %d\n", second.value, other.plain, other.pair[1].value, holder.pair[1].value, copies);
  Fixed one = 1.03f, row[3] = {2.5f};
  double widened = row[0];
  printf("%.2f %.2f %d %d %.1f\n", float(one), widened, one ? 1 : 0, !row[0], (float)row[2] + (float)Fixed{});
  auto [rows, columns, cells] = m;
  auto& [x, y] = v;
  rows = x = 8;
  printf("%d %d %d %.0f %.0f\n", rows, m.rows, columns, v.x, y);
  struct Local { int x; int twice() const { return 2 * x; } };
  printf("%d\n", Local{21}.twice());
}
