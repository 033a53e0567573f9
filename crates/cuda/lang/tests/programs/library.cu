// The parts of C++'s library that are supported.
#include <algorithm>
#include <array>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

using std::vector;
using namespace std::chrono;

struct Result { std::string name; vector<int> values; };
struct Point { int x, y; };
std::ostream& operator<<(std::ostream& out, const Point& point) { return out << '(' << point.x << ", " << point.y << ')'; }

template <typename T> void show(const std::string& title, const vector<T>& items) {
  std::cout << title << ":";
  for (const auto& item : items) std::cout << " " << item;
  std::cout << std::endl;
}
vector<float> halves(vector<float> items) {
  if (items.empty()) throw std::runtime_error("there are " + std::to_string(items.size()));
  std::transform(items.begin(), items.end(), items.begin(), [](float x) { return x / 2; });
  return items;
}
std::mt19937 engine(42);

int main() {
  vector<float> a(4), b(3, 1.5f), c{4, 2};
  std::iota(std::begin(a), std::end(a), 1);
  vector<float> copy = a;
  copy[0] = 9;
  b = copy;
  b.push_back(b[0]);
  show("a", a), show("b", b), show("c", c), show("halves", halves(a)), show("a", a);
  vector<vector<int>> rows(2, vector<int>(2, 7));
  rows[0][1] = 1;
  rows.resize(3);
  rows[2] = {3, 1, 2, 8, 5, 5, 0};
  std::sort(rows[2].begin(), rows[2].end());
  for (auto& row : rows) show("row", row);
  std::sort(rows[2].begin(), rows[2].end(), std::greater<int>());
  vector<Result> results;
  results.push_back({"sorted", rows[2]});
  Result other = results.back();
  std::reverse(other.values.begin(), other.values.end());
  show(results[0].name + '!', results[0].values), show(other.name, other.values);
  show("points", vector<Point>{{1, 2}, {3, 4}});
  std::array<int, 3> three = {5, 9, 2};
  std::pair<int, float> pair = {1, 2.5f};
  std::cout << *std::max_element(three.begin(), three.end()) << ' ' << std::accumulate(a.begin(), a.end(), 0.5) << ' '
            << std::min(three.size(), a.size()) << ' ' << std::max<float>(1, pair.second) << ' ' << (a == copy) << '\n';

  std::string text = "x";
  text += std::to_string(-12) + "/" + std::to_string(0.25f);
  std::cout << text << text.size() << (text == "x") << std::string(3, '-') << std::stoi("17") << "\n";
  std::cout << 1.0f / 3 << ' ' << 100.0 << std::setw(6) << 42 << std::left << std::setw(6) << "ab" << '|' << std::fixed
            << std::setprecision(2) << 3.14159 << std::boolalpha << true << 4000000000u << -5l << short(3) << std::endl;

  std::uniform_real_distribution<float> uniform(-1.0f, 1.0f);
  std::uniform_real_distribution<> wide;
  std::uniform_int_distribution<int> die(1, 6);
  std::normal_distribution<float> normal(0, 2);
  for (int i = 0; i < 1000; i++) engine();
  std::cout << engine() << std::setprecision(5);
  for (int i = 0; i < 3; i++) std::cout << ' ' << uniform(engine) << ' ' << wide(engine) << ' ' << die(engine) << ' ' << normal(engine);
  auto start = high_resolution_clock::now();
  duration<double, std::milli> taken = high_resolution_clock::now() - start;
  std::cout << '\n' << (taken.count() >= 0) << duration_cast<microseconds>(milliseconds(3)).count() << std::endl;
}
