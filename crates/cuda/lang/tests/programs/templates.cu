// Templates of functions, structs, aliases and constants, their specialisations, and `constexpr`.
#include <cstdio>
#include <type_traits>

template <typename T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
constexpr int log2_of(int n) { int bits = 0; while (n >>= 1) ++bits; return bits; }
constexpr int outer(int n) { return log2_of(n) + ceil_div(n, 3); }
template <int N> struct Factorial { static constexpr long value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static constexpr long value = 1; };
template <int N> int sum_to() { if constexpr (N == 0) return 0; else return N + sum_to<N - 1>(); }

template <typename T> struct Traits;
template <> struct Traits<float> { using Wide = double; static const char* name() { return "float"; } };
template <> struct Traits<int> { typedef long Wide; static const char* name() { return "int"; } };
template <typename T> struct Traits<T*> { static const char* name() { return Traits<T>::name(); } };
template <typename T> using Wide = typename Traits<T>::Wide;
template <typename T> constexpr int PER_VECTOR = 16 / sizeof(T);
template <typename T> Wide<T> squared(T x, Wide<T> extra = 1) { return Wide<T>(x) * x + extra; }

template <typename T, int N = 4> struct alignas(sizeof(T) * N) Pack {
  T items[N];
  template <typename U> Pack<U, N> as() const { Pack<U, N> made; for (int i = 0; i < N; i++) made.items[i] = items[i]; return made; }
};
template <typename T, int N> T total(const Pack<T, N>& pack) { T sum{}; for (T item : pack.items) sum += item; return sum; }
template <typename T, size_t Rows, size_t Columns> size_t cells(T (&)[Rows][Columns]) { return Rows * Columns; }
template <typename T, int Pad = 0, int Width = 3> T last(const T* extra, T rows[][Width + Pad]) { return rows[0][Width + Pad - 1] + *extra; }

template <typename T> const char* which(T) { return "value"; }
template <typename T> const char* which(T*) { return "pointer"; }
template <> const char* which<char>(char) { return "letter"; }
template <> const char* which(long) { return "long"; }
const char* which(double) { return "plain"; }

template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>> int only(T) { return 1; }
template <typename T, typename std::enable_if<std::is_floating_point<T>::value, bool>::type = true> int only(T, int = 0) { return 2; }
template <typename A, typename B> auto added(A a, B b) -> decltype(a + b) { return a + b; }
enum class Op { Add, Max };
template <Op op, bool Doubled = (sizeof(op) > 2)> int apply(int a, int b) { return (op == Op::Add ? a + b : a > b ? a : b) << Doubled; }
template <typename T> struct Plus { T operator()(T a, T b) const { return a + b; } };
template <typename T, typename F = Plus<T>> T fold(T a, T b, F f = F()) { return f(a, b); }
template int fold<int>(int, int, Plus<int>);

template <template <typename> class F, typename T> T doubled(T x) { return F<T>()(x, x); }
struct Shape { int rows, columns; };
constexpr Shape SHAPES[] = {{2, 3}, {4, 5}};

int main() {
  constexpr Shape own{SHAPES[1].columns, 7};
  printf("%d %zu\n", sum_to<SHAPES[0].columns>(), sizeof(char[own.rows][own.columns]));
  printf("%.1f\n", doubled<Plus>(1.5));
  int sized[ceil_div(10, 3) + outer(64)];
  static_assert(sizeof sized == 128 && Factorial<5>::value == 120, "constants fold");
  printf("%ld %d\n", Factorial<15>::value, sum_to<40>());
  printf("%s %s %d %zu %ld\n", Traits<float>::name(), Traits<int**>::name(), PER_VECTOR<short>, sizeof(Wide<float>), squared(100000));
  Pack<float> pack = {{1.5f, 2.5f, 3.5f, 4.5f}};
  Pack<Pack<char, 2>, 2> packs{};
  printf("%.1f %d %zu %zu\n", total(pack), total(pack.as<int>()), alignof(decltype(pack)), sizeof packs);
  int rows[2][3] = {{1, 2, 3}};
  printf("%zu %d\n", cells(rows), last(rows[0], rows));
  printf("%s %s %s %s %s\n", which(1), which(sized), which('c'), which(1l), which(1.0));
  printf("%d %d %.1f %d %d %d\n", only(1), only(1.f), added(1, 0.5), apply<Op::Add>(1, 2), apply<Op::Max, false>(1, 2), fold(3, 4));
  using Chosen = std::conditional_t<(sizeof(int) > 2), float, char>;
  printf("%d %d\n", std::is_same<Chosen, float>::value, std::is_same_v<const int, int>);
}
