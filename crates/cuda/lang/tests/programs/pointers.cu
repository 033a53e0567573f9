// Arrays, pointers, references, and memory from `malloc` and `new`.
#include <cstdio>
#include <cstdlib>
#include <cstring>

const int TABLE[][2] = {1, 2, 3, 4, 5};
const char* const NAMES[] = {"zero", "one" "two"};
float grid[3][4];
struct Link { int value; Link* next; };

void exchange(int& a, int& b) { int first = a; a = b; b = first; }
int& larger(int& a, int& b) { return a > b ? a : b; }
const Link& lesser(const Link& a, const Link& b) { return a.value < b.value ? a : b; }
float row_sum(const float (*rows)[4], int row) { return rows[row][0] + rows[row][3]; }
float corner(float rows[][4]) { return rows[2][3]; }
void allocate(int** made, int count) { *made = (int*)calloc(count, sizeof **made); }

int main() {
  printf("%zu %d %d %s\n", sizeof TABLE / sizeof TABLE[0], TABLE[2][0], TABLE[2][1], NAMES[1]);
  for (int i = 0; i < 12; i++) (&grid[0][0])[i] = i;
  printf("%.0f %.0f %ld\n", row_sum(grid, 1), corner(grid), &grid[2][1] - grid[0]);
  int a = 1, b = 2;
  exchange(a, b);
  larger(a, b) = 9;
  const int& temporary = a + b;
  printf("%d %d %d\n", a, b, temporary);
  int* numbers;
  allocate(&numbers, 8);
  for (int* at = numbers; at < numbers + 8;) { *at = at - numbers; at++; }
  int* last = numbers + 7;
  int before = *--last;
  printf("%d %d %d %d\n", last[-2], *(1 + numbers), before, (a ? nullptr : last) == NULL);
  memset(numbers, 1, sizeof(int));
  memcpy(numbers + 1, numbers, 2);
  printf("%x %x %d\n", numbers[0], numbers[1], ((unsigned char*)numbers)[8]);
  free(numbers);
  Link *ring = (Link*)malloc(sizeof *ring), alone = {7, &alone};
  *ring = *alone.next;
  printf("%d\n", ring->next->value);
  char text[8] = "abc";
  text[3] = 'd';
  printf("%s %zu %d %d %.2f\n", text, strlen(text), strcmp(text, "abcd"), atoi(" -42x"), atof("1.25e1"));
  Link* list = nullptr;
  for (int i = 1; i <= 3; i++) list = new Link{i, list};
  for (Link* link = list; link; link = link->next) printf("%d", link->value);
  printf(" %d %d", lesser(*list, *list->next).value, &lesser(*list, *list->next) == list->next);
  auto* zeros = new double[a]();
  int* listed = new int[3]{4, 5};
  float (*rows)[4] = new float[2][4];
  rows[1][3] = 2;
  printf(" %.0f %d %d %.0f\n", zeros[8], listed[1], listed[2], rows[1][3]);
  delete[] zeros;
  for (auto& row : grid) for (float& cell : row) cell *= 2;
  printf("%.0f\n", grid[2][3]);
  printf("%d ", rand());
  srand(7);
  for (int i = 0; i < 100; i++) rand();
  printf("%d\n", rand());
}
