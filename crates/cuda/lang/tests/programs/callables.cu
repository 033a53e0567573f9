// Lambdas, pointers to functions, `std::function`, and packs of arguments.
#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

struct Pair { int a, b; };
int add(int a, int b) { return a + b; }
int multiply(int a, int b) { return a * b; }
template <int K> int scaled(int a, int b) { return K * a + b; }
Pair forwards(Pair pair) { return pair; }
Pair backwards(Pair pair) { return {pair.b, pair.a}; }
typedef int (*Binary)(int, int);
using Turn = Pair (*)(Pair);
struct Entry { const char* name; Binary function; };
const Entry ENTRIES[] = {{"add", add}, {"multiply", &multiply}, {"scaled", scaled<10>}};

int applied(int function(int, int), int x) { return (*function)(x, x); }
template <typename F> int repeated(F&& f, int times) { int last = 0; while (times--) last = f(); return last; }
template <typename T> T through(T (*function)(T, T), int x) { return function(x, 1); }
template <Binary function> int fixed() { return function(6, 7); }
struct Scaler { int by; int apply(int x) { return [&] { by++; return by * x; }(); } };

int sum() { return 0; }
template <typename First, typename... Rest> First sum(First first, Rest... rest) { return first + sum(rest...); }
template <class F, class... Arguments> auto twice(F function, Arguments&&... arguments) {
  [&] { function(std::forward<Arguments>(arguments)...); }();
  return function(arguments...) + 100 * sizeof...(Arguments);
}
template <class T> T measured(std::function<T(int)> function) { return function(2); }
void run(const std::function<void()>& action) { if (action) action(); }

int main() {
  int bumped = 0;
  printf("%.1f %zu ", sum(0.5, 1, 2l, 'a'), twice([](int& x, Pair by) { return x += by.b; }, bumped, Pair{1, 3}));
  std::vector<std::pair<const char*, std::function<int(int, int)>>> named = {{"add", add}};
  named.emplace_back("bumped", [&](int a, int b) { return a - b + bumped; });
  for (const auto& [name, function] : named) printf("%s %d ", name, function(5, 4));
  run([&] { return bumped++; });
  run({});
  printf("%d %.1f\n", bumped, measured<float>([](int x) { return x / 4.0f; }));

  for (const Entry& entry : ENTRIES) printf("%s %d\n", entry.name, entry.function(3, 4));
  Turn turns[2] = {forwards, backwards};
  auto chosen = turns[1]({1, 2}).a == 2 ? add : multiply;
  printf("%d %d %d %d\n", chosen(5, 5), applied(multiply, 5), through(add, 2), fixed<multiply>());

  int count = 0, step = 2;
  constexpr int LIMIT = 3;
  auto by_reference = [&]() { return count += step; };
  auto by_value = [=] { int room[LIMIT] = {count}; return room[0] + step; };
  auto own = [total = 10, &step]() mutable -> int { return total += step; };
  step = 5;
  printf("%d ", repeated(by_reference, 3));
  printf("%d %d %d\n", count, by_value(), repeated(own, 2));
  auto larger = [](const auto& a, auto b) { return a > b ? a : b; };
  auto pair_of = [step](int a) { return Pair{a, step}; };
  printf("%d %.1f %d\n", larger(1, 2), larger(2.5, 1), pair_of(1).b);
  int table[3] = {1, 2, 3};
  auto nested = [&](int at) { auto inner = [&, at](int more) { return table[at] += more + step; }; return inner(1); };
  auto copied = [table] { return table[2]; };
  printf("%d ", nested(2));
  printf("%d %d %d\n", table[2], copied(), Scaler{2}.apply(5));
  {
    auto before = [&] { return step; };
    int step = 99;
    printf("%d %d\n", before(), step);
  }
}
