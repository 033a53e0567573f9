#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

int main() {
  char line[32], *end;
  int length = std::sprintf(line, "%d-%s", 12, "tiles");
  int whole = snprintf(line + length, 4, " of %d", 1000);
  printf("%s %d %d %d\n", line, length, whole, snprintf(nullptr, 0, "%5d", 1));
  strncpy(line, "ab", 5);
  strcat(line, "cd");
  memmove(line + 1, line, 5);
  printf("%s %c%c %d%d", line, toupper('a'), tolower('Z'), !!isalpha('_'), !!isdigit('7'));
  fputc('\n', stdout);
  long number = strtol(" -42x", &end, 10);
  printf("%ld %s %lu %ld %d\n", number, end, std::strtoul("0x1F", nullptr, 0), strtol("777", nullptr, 8), atoi("+9"));

  std::cout << std::setfill('-') << std::setw(4) << "" << std::setw(3) << 7 << std::left << std::setw(3) << 'x' << 1 << '\n';
  std::cout.setf(std::ios::fixed);
  std::cout.precision(1);
  std::cout.width(5);
  std::cout << 2.0 << std::string("kernel").substr(1, 3) << std::string("kernel").substr(4) << std::endl;

  std::vector<int> values{3, 1, 4, 1, 5}, others(5);
  auto is_odd = [](int value) { return value % 2; };
  std::cout << std::count(values.begin(), values.end(), 1) << std::count_if(values.begin(), values.end(), is_odd)
            << std::find(values.begin(), values.end(), 4) - values.begin() << std::any_of(others.begin(), others.end(), is_odd)
            << ' ' << std::reduce(values.begin(), values.end()) << ' '
            << std::reduce(values.begin(), values.end(), 1, std::multiplies<int>()) << '\n';
  std::copy_if(values.begin(), values.end(), others.begin(), is_odd);
  std::copy_n(values.begin() + 2, 1, others.begin());
  std::generate_n(others.begin() + 4, 1, [] { return 9; });
  values.swap(others);
  for (int value : values) std::cout << value;
  std::mt19937 engine(1);
  std::bernoulli_distribution coin(0.5);
  std::cout << ' ' << std::size(values) << std::size(line) << ' ';
  for (int i = 0; i < 8; i++) std::cout << coin(engine);
  std::cout << '\n';
}
