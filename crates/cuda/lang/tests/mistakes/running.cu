int main() {
  int zero = 0;
  return 1 / zero;  // error division-by-zero: divides an integer by zero
}

int main() {
  while (true) {}  // error cycle-limit: still running after 5,000,000 turns
}

int forever(int n) { return 1 + forever(n + 1); }  // error stack-overflow: Does a recursion never end?
int main() { return forever(0); }

int main() {
  float large[4 << 20];  // error stack-overflow: Get a large array from `malloc`
  large[1] = 0;
}

int main() {
  std::vector<int> items(2);
  items[2] = 1;  // error out-of-bounds: out of bounds
}

int main() {
  std::vector<int> items;
  return items.at(0);  // error assertion: index < size()
}

int main() {
  void (*nothing)() = nullptr;
  nothing();  // error assertion: the pointer is to a function
}
