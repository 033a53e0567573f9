// `std::cout`, `<chrono>` and `<random>`.

namespace std {
// It stands for each of `std::endl`, `std::fixed`, `std::setw(8)` and their kin.
struct __manipulator { char kind; int value; };
constexpr __manipulator endl = {'n'}, flush = {'-'}, fixed = {'s', 'f'}, scientific = {'s', 'e'}, defaultfloat = {'s', 'g'};
constexpr __manipulator left = {'l', 1}, right = {'l', 0}, boolalpha = {'b', 1}, hex = {'x', 1}, dec = {'x', 0};
__host__ __manipulator setprecision(int digits) { return {'p', digits}; }
__host__ __manipulator setw(int width) { return {'w', width}; }
__host__ __manipulator setfill(char letter) { return {'f', letter}; }
struct ios { static constexpr __manipulator fixed = {'s', 'f'}, scientific = {'s', 'e'}, left = {'l', 1}, right = {'l', 0}; };

struct ostream {
  int __width = 0, __precision = 6;
  char __style = 'g', __filler = ' ';
  bool __is_left = false, __is_hex = false, __names_bools = false;
  __host__ void precision(int digits) { __precision = digits; }
  __host__ void width(int letters) { __width = letters; }
  __host__ void setf(__manipulator flag) { *this << flag; }
  __host__ void flush() {}
  __host__ void __pad(int length) { for (; __width > length; __width--) putchar(__filler); }
  // A width holds for one value only.
  template <class... Values> __host__ ostream& __print(const char* format, Values... values) {
    int length = __width ? snprintf(nullptr, 0, format, values...) : 0;
    if (!__is_left) __pad(length);
    printf(format, values...);
    __pad(length);
    __width = 0;
    return *this;
  }
  __host__ ostream& operator<<(const char* text) { return __print("%s", text); }
  __host__ ostream& operator<<(const string& text) { return *this << text.c_str(); }
  __host__ ostream& operator<<(char letter) { return __print("%c", letter); }
  __host__ ostream& operator<<(unsigned char letter) { return *this << char(letter); }
  __host__ ostream& operator<<(bool holds) {
    return __names_bools ? *this << (holds ? "true" : "false") : *this << int(holds);
  }
  __host__ ostream& operator<<(const void* pointer) { return __print("%p", pointer); }
  __host__ ostream& operator<<(int number) { return __print(__is_hex ? "%x" : "%d", number); }
  __host__ ostream& operator<<(long number) { return __print(__is_hex ? "%lx" : "%ld", number); }
  __host__ ostream& operator<<(unsigned number) { return __print(__is_hex ? "%x" : "%u", number); }
  __host__ ostream& operator<<(unsigned long number) { return __print(__is_hex ? "%lx" : "%lu", number); }
  __host__ ostream& operator<<(double number) {
    return __print(__style == 'f' ? "%.*f" : __style == 'e' ? "%.*e" : "%.*g", __precision, number);
  }
  __host__ ostream& operator<<(__manipulator manipulator) {
    switch (manipulator.kind) {
      case 'n': printf("\n"); break;
      case 's': __style = manipulator.value; break;
      case 'l': __is_left = manipulator.value; break;
      case 'b': __names_bools = manipulator.value; break;
      case 'x': __is_hex = manipulator.value; break;
      case 'p': __precision = manipulator.value; break;
      case 'f': __filler = manipulator.value; break;
      case 'w': __width = manipulator.value; break;
    }
    return *this;
  }
};
ostream cout, cerr;

template <long Numerator, long Denominator = 1> struct ratio { static constexpr long num = Numerator, den = Denominator; };
using milli = ratio<1, 1000>;
using micro = ratio<1, 1000000>;
using nano = ratio<1, 1000000000>;

namespace chrono {
template <class T, class Period = ratio<1>> struct duration {
  T __ticks;
  __host__ explicit duration(T ticks = 0) : __ticks(ticks) {}
  template <class U, class Other> __host__ duration(duration<U, Other> other)
      : __ticks(double(other.__ticks) * (Other::num * Period::den) / (Other::den * Period::num)) {}
  __host__ T count() const { return __ticks; }
  __host__ duration operator+(duration other) const { return duration(__ticks + other.__ticks); }
  __host__ duration operator-(duration other) const { return duration(__ticks - other.__ticks); }
  __host__ duration& operator+=(duration other) { __ticks += other.__ticks; return *this; }
};
using seconds = duration<long>;
using milliseconds = duration<long, milli>;
using microseconds = duration<long, micro>;
using nanoseconds = duration<long, nano>;
template <class To, class From> __host__ To duration_cast(From from) { return To(from); }

struct __instant {
  long __since_start;
  __host__ nanoseconds operator-(__instant earlier) const { return nanoseconds(__since_start - earlier.__since_start); }
  __host__ nanoseconds time_since_epoch() const { return nanoseconds(__since_start); }
};
template <class Clock> using time_point = __instant;
struct steady_clock {
  using time_point = __instant;
  __host__ static __instant now() { return {__nanoseconds()}; }
};
typedef steady_clock high_resolution_clock, system_clock;
}

// A run must give the same result each time, so this is not random.
struct random_device { __host__ unsigned operator()() const { return 5489; } };

struct mt19937 {
  unsigned __words[624];
  int __next;
  __host__ explicit mt19937(unsigned first = 5489) { seed(first); }
  __host__ void seed(unsigned first) {
    __words[0] = first;
    for (int i = 1; i < 624; i++) __words[i] = 1812433253u * (__words[i - 1] ^ __words[i - 1] >> 30) + i;
    __next = 0;
  }
  __host__ static constexpr unsigned min() { return 0; }
  __host__ static constexpr unsigned max() { return UINT_MAX; }
  __host__ unsigned operator()() {
    int at = __next, after = at == 623 ? 0 : at + 1;
    unsigned mixed = __words[at] & 0x80000000 | __words[after] & 0x7fffffff;
    unsigned word = __words[at] = __words[at < 227 ? at + 397 : at - 227] ^ mixed >> 1 ^ (mixed & 1) * 0x9908b0df;
    __next = after;
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680;
    word ^= word << 15 & 0xefc60000;
    return word ^ word >> 18;
  }
};
typedef mt19937 default_random_engine;

// A number from 0 up to, but never, 1.
template <class T> __host__ T __fraction(mt19937& engine) {
  T fraction = engine() / T(4294967296.0);
  if constexpr (sizeof(T) == 8) fraction = (fraction + engine()) / 4294967296.0;
  return fraction < 1 ? fraction : 1 - numeric_limits<T>::epsilon() / 2;
}

template <class T = double> struct uniform_real_distribution {
  T __low, __high;
  __host__ uniform_real_distribution(T low = 0, T high = 1) : __low(low), __high(high) {}
  __host__ T operator()(mt19937& engine) const { return __fraction<T>(engine) * (__high - __low) + __low; }
};

template <class T = int> struct uniform_int_distribution {
  T __low, __high;
  __host__ uniform_int_distribution(T low = 0, T high = numeric_limits<T>::max()) : __low(low), __high(high) {}
  __host__ T operator()(mt19937& engine) const {
    size_t span = size_t(__high) - __low;
    if (span > UINT_MAX) return __low + size_t(__fraction<double>(engine) * span);
    // The products with the least low halves are thrown away, since they would favour some numbers.
    size_t count = span + 1, product;
    do product = engine() * count; while (unsigned(product) < 4294967296 % count);
    return __low + (product >> 32);
  }
};

struct bernoulli_distribution {
  double __chance;
  __host__ explicit bernoulli_distribution(double chance = 0.5) : __chance(chance) {}
  __host__ bool operator()(mt19937& engine) const { return __fraction<double>(engine) < __chance; }
};

// Each point that is drawn in the unit circle gives two numbers.
template <class T = double> struct normal_distribution {
  T __mean, __deviation, __spare;
  bool __has_spare = false;
  __host__ normal_distribution(T mean = 0, T deviation = 1) : __mean(mean), __deviation(deviation) {}
  __host__ T operator()(mt19937& engine) {
    __has_spare = !__has_spare;
    if (!__has_spare) return __spare * __deviation + __mean;
    T x, y, square;
    do {
      x = 2 * __fraction<T>(engine) - 1;
      y = 2 * __fraction<T>(engine) - 1;
      square = x * x + y * y;
    } while (square > 1 || square == 0);
    T scale = sqrt(-2 * log(square) / square);
    __spare = x * scale;
    return y * scale * __deviation + __mean;
  }
};
}
