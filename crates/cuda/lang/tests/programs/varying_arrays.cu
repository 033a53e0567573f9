#include <cstdio>
#include <cstring>
#include <memory>

struct Cell { int value = 7; };

int depth(int n) {
  int marks[n];
  for (int i = 0; i < n; i++) marks[i] = n;
  return (n > 1 ? depth(n - 1) : 0) + marks[n - 1];
}

int main() {
  int n = 3;
  float first[n], fixed[2], *pointers[n + 1], rows[n++][4];
  // The size is that of when the array was declared.
  printf("%d %zu %zu %zu %zu %zu\n", n, sizeof first, sizeof(fixed), sizeof(pointers), sizeof(rows), sizeof rows[0]);
  memset(first, 0, sizeof(first));
  rows[2][3] = 5;
  pointers[3] = &rows[2][0];
  auto last = [&] { return first[2] + pointers[3][3]; };
  Cell cells[n];
  printf("%g %d %d\n", last(), cells[3].value, depth(4));
  std::unique_ptr<float[]> owned(new float[n]);
  auto zeros = std::make_unique<int[]>(n);
  auto cell = std::make_unique<Cell>();
  owned[3] = 2;
  printf("%g %d %d %d\n", owned.get()[3], zeros[3], cell->value, *std::make_unique<int>(6));
  for (int length = 1; length < 3; length++) {
    char first[length];
    printf("%zu\n", sizeof(first) / sizeof(first[0]));
  }
}
