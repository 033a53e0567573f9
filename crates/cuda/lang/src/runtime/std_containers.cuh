// `std::array`, `std::vector`, `std::unique_ptr` and `std::string`. There are no destructors, so their memory is never given back.

namespace std {
template <class T, size_t Length> struct array {
  using value_type = T;
  T __items[Length];
  T& operator[](size_t index) { return __items[index]; }
  const T& operator[](size_t index) const { return __items[index]; }
  static constexpr size_t size() { return Length; }
  T* data() { return __items; }
  const T* data() const { return __items; }
  T* begin() { return __items; }
  const T* begin() const { return __items; }
  T* end() { return __items + Length; }
  const T* end() const { return __items + Length; }
  void fill(const T& value) { for (size_t i = 0; i < Length; i++) __items[i] = value; }
};

template <class T> struct vector {
  using value_type = T;
  using size_type = size_t;
  using iterator = T*;
  using const_iterator = const T*;
  T* __items = nullptr;
  size_t __count = 0, __room = 0;
  __host__ vector() {}
  __host__ explicit vector(size_t count) { resize(count); }
  __host__ vector(size_t count, const T& value) { resize(count, value); }
  __host__ vector(const T* first, const T* last) { assign(first, last); }
  __host__ vector(initializer_list<T> list) { assign(list.begin(), list.end()); }
  __host__ vector(const vector& other) { assign(other.begin(), other.end()); }
  __host__ vector& operator=(const vector& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }

  __host__ T& operator[](size_t index) const { return __items[index]; }
  __host__ T& at(size_t index) const { assert(index < size()); return __items[index]; }
  __host__ T& front() const { return at(0); }
  __host__ T& back() const { return at(__count - 1); }
  __host__ T* data() const { return __items; }
  __host__ T* begin() const { return __items; }
  __host__ T* end() const { return __items + __count; }
  __host__ const T* cbegin() const { return begin(); }
  __host__ const T* cend() const { return end(); }
  __host__ size_t size() const { return __count; }
  __host__ bool empty() const { return __count == 0; }
  __host__ bool operator==(const vector& other) const {
    return __count == other.__count && std::equal(begin(), end(), other.begin());
  }
  __host__ bool operator!=(const vector& other) const { return !(*this == other); }

  __host__ void reserve(size_t room) {
    if (room <= __room) return;
    T* old = __items;
    __items = (T*)memcpy(malloc(room * sizeof(T)), old, __count * sizeof(T));
    __room = room;
    free(old);
  }
  __host__ void resize(size_t count) {
    reserve(count);
    if constexpr (is_arithmetic_v<T>) {
      if (count > __count) memset(end(), 0, (count - __count) * sizeof(T));
    } else {
      for (T* item = end(); item < __items + count; ++item) new (item) T{};
    }
    __count = count;
  }
  __host__ void resize(size_t count, T value) {
    reserve(count);
    for (T *item = end(), *last = __items + count; item < last; ++item) new (item) T(value);
    __count = count;
  }
  __host__ void assign(size_t count, T value) { clear(); resize(count, value); }
  __host__ void assign(const T* first, const T* last) {
    clear();
    reserve(last - first);
    __count = last - first;
    if constexpr (is_arithmetic_v<T>) memcpy(__items, first, __count * sizeof(T));
    else for (T* item = __items; first != last; ++first) new (item++) T(*first);
  }
  __host__ void push_back(T value) {
    if (__count == __room) reserve(2 * __room + 1);
    new (__items + __count++) T(value);
  }
  template <class... Parts> __host__ void emplace_back(Parts&&... parts) { push_back(T(parts...)); }
  __host__ void pop_back() { assert(!empty()); __count--; }
  __host__ void clear() { __count = 0; }
  __host__ void swap(vector& other) {
    std::swap(__items, other.__items);
    std::swap(__count, other.__count);
    std::swap(__room, other.__room);
  }
};

template <class T> struct __owned { using type = T; };
template <class T> struct __owned<T[]> { using type = T; };
template <class T> struct unique_ptr {
  using element_type = typename __owned<T>::type;
  element_type* __pointer;
  __host__ explicit unique_ptr(element_type* pointer = nullptr) : __pointer(pointer) {}
  __host__ element_type* get() const { return __pointer; }
  __host__ element_type& operator[](size_t index) const { return __pointer[index]; }
  __host__ element_type& operator*() const { return *__pointer; }
  __host__ element_type* operator->() const { return __pointer; }
  __host__ void reset(element_type* pointer = nullptr) { free(__pointer); __pointer = pointer; }
};
template <class T, class... Parts> __host__ unique_ptr<T> make_unique(Parts... parts) {
  using Element = typename __owned<T>::type;
  if constexpr (is_same_v<T, Element>) return unique_ptr<T>(new T(parts...));
  else return unique_ptr<T>(new Element[size_t(parts...)]());
}

// Its letters are never changed, so a copy may share them.
struct string {
  const char* __letters = nullptr;
  size_t __count = 0;
  __host__ string() {}
  __host__ string(const char* text) : string(text, strlen(text)) {}
  __host__ string(const char* text, size_t count) : __letters((char*)memcpy(calloc(count + 1, 1), text, count)), __count(count) {}
  __host__ string(size_t count, char letter) : __letters((char*)memset(calloc(count + 1, 1), letter, count)), __count(count) {}
  __host__ const char* c_str() const { return __letters ? __letters : ""; }
  __host__ const char* data() const { return c_str(); }
  __host__ size_t size() const { return __count; }
  __host__ size_t length() const { return __count; }
  __host__ bool empty() const { return __count == 0; }
  __host__ char operator[](size_t index) const { return c_str()[index]; }
  __host__ string substr(size_t first, size_t count = -1) const {
    assert(first <= size());
    return string(c_str() + first, std::min(count, __count - first));
  }
  __host__ string& operator+=(const string& more) {
    char* letters = (char*)memcpy(calloc(__count + more.__count + 1, 1), __letters, __count);
    memcpy(letters + __count, more.__letters, more.__count);
    __letters = letters;
    __count += more.__count;
    return *this;
  }
  __host__ string& operator+=(char letter) { return *this += string(1, letter); }
};
__host__ string operator+(string text, const string& more) { return text += more; }
__host__ string operator+(string text, char letter) { return text += letter; }
__host__ bool operator==(const string& a, const string& b) { return strcmp(a.c_str(), b.c_str()) == 0; }
__host__ bool operator!=(const string& a, const string& b) { return !(a == b); }
__host__ int stoi(const string& text) { return atoi(text.c_str()); }
__host__ long stol(const string& text) { return atol(text.c_str()); }
__host__ size_t stoul(const string& text) { return atol(text.c_str()); }
__host__ float stof(const string& text) { return atof(text.c_str()); }

// The digits of a number, with zeros before them if they are fewer than `least`.
__host__ string __digits(size_t number, int least) {
  char digits[20];
  int first = 20;
  for (; number || 20 - first < least; number /= 10) digits[--first] = '0' + number % 10;
  return string(digits + first, 20 - first);
}
template <class T> __host__ string to_string(T number) {
  string sign = number < 0 ? "-" : "";
  if constexpr (is_integral_v<T>) return sign + __digits(number < 0 ? -size_t(number) : number, 1);
  double whole = floor(fabs(number)), millionths = rint((fabs(number) - whole) * 1e6);
  return sign + __digits(whole + (millionths == 1e6), 1) + '.' + __digits(size_t(millionths) % 1000000, 6);
}

struct exception {
  string __message;
  __host__ explicit exception(const string& message = {}) : __message(message) {}
  __host__ const char* what() const { return __message.c_str(); }
};
typedef exception runtime_error, logic_error, invalid_argument, out_of_range;
}

// The parser calls these for a `throw`, which nothing can catch.
__host__ void __throw(const char* what) { printf("terminate called after throwing: %s\n", what); abort(); }
__host__ void __throw(std::exception thrown) { __throw(thrown.what()); }
template <class T> __host__ void __throw(T) { __throw("a value"); }
