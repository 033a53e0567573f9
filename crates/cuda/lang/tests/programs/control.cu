// Loops, jumps, recursion, and the order in which effects happen.
#include <cstdio>
#include <initializer_list>

int calls = 0;
bool counted(bool result) { calls++; return result; }
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
long depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
bool is_odd(unsigned n);
bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
int next_id() { static int id = 100; return id++; }
int bump(int& x) { return x += 10; }
int twice(int x) { x *= 2; return x; }

const char* kind(int n) {
  switch (n) {
    case -1: return "negative";
    default: return "many";
    case 0: return "none";
    case 1:
    case 2: { return "few"; }
  }
}

int main(int argc, char** argv) {
  printf("%d %d\n", argc, argv[argc] == nullptr);
  printf("%d %ld %d\n", fibonacci(20), depth(20000), is_odd(101));
  int both = counted(false) && counted(true), either = counted(true) || counted(true);
  printf("%d %d %d\n", both, either, calls);
  for (int n : {-1, 0, 2, 9}) printf("%s ", kind(n));
  int total = 0;
  for (int i = 0, j = 10; i < j; i++, j--) {
    switch (i) {
      case 0: continue;
      case 1: total += 1; [[fallthrough]];
      case 2: total += 10; break;
      case 4: goto done;
    }
    total += 100;
  }
  total = -1;
done:
  printf("%d\n", total);
  int n = 0;
  do { if (++n == 2) continue; printf("%d", n); } while (n < 4);
  while (true) if (n-- == 0) break;
  for (;;) { if (++n > 3) break; }
  printf(" %d\n", n);
  next_id();
  printf("%d\n", next_id());
  int items[4] = {}, at = 0;
  items[at++] = at;
  items[at++] += 5;
  int x = 1;
  x += bump(x);
  int a, b;
  a = b = at--;
  printf("%d %d %d %d %d %d\n", items[0], items[1], x, a, b, at);
  a = twice(a) + twice(twice(b)) + a;
  b = a > 3 ? b + a : a;
  if (int rest = a % 4) printf("%d ", rest); else printf("none ");
  if (int half = a / 2; half > 1) printf("%d %d\n", half, b);
  { int a = 5; { int a = 6; b = a; } b += a; }
  printf("%d %d\n", a, b);
}
