// The traits and the algorithms of C++'s library. An iterator is a pointer.

namespace std {
template <class T, T Value> struct integral_constant { static constexpr T value = Value; };
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;
template <class A, class B> struct is_same { static constexpr bool value = false; };
template <class T> struct is_same<T, T> { static constexpr bool value = true; };
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <bool Holds, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool Holds, class A, class B> using conditional_t = typename conditional<Holds, A, B>::type;
template <bool Holds, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool Holds, class T = void> using enable_if_t = typename enable_if<Holds, T>::type;
template <class T> struct remove_const { using type = T; };
template <class T> struct remove_const<const T> { using type = T; };
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T, class A, class B> constexpr bool __is_either = is_same_v<const T, const A> || is_same_v<const T, const B>;
template <class T> constexpr bool is_floating_point_v = __is_either<T, float, double>;
template <class T> constexpr bool is_integral_v = is_same_v<const T, const bool> || __is_either<T, char, unsigned char>
  || __is_either<T, short, unsigned short> || __is_either<T, int, unsigned> || __is_either<T, long, unsigned long>;
template <class T> constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;
template <class T> struct is_floating_point { static constexpr bool value = is_floating_point_v<T>; };
template <class T> struct is_integral { static constexpr bool value = is_integral_v<T>; };
template <class T> struct is_arithmetic { static constexpr bool value = is_arithmetic_v<T>; };

template <class T> struct numeric_limits {
  static constexpr bool is_integer = T(0.5) == 0;
  static constexpr T infinity() { return INFINITY; }
  static constexpr T quiet_NaN() { return NAN; }
  static constexpr T max() {
    return is_integer ? T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < 0))) : T(sizeof(T) == 8 ? DBL_MAX : sizeof(T) == 4 ? FLT_MAX : 65504);
  }
  static constexpr T lowest() { return !is_integer ? -max() : T(-1) < 0 ? -max() - 1 : 0; }
  static constexpr T min() { return is_integer ? lowest() : T(sizeof(T) == 8 ? DBL_MIN : FLT_MIN); }
  static constexpr T epsilon() { return sizeof(T) == 8 ? DBL_EPSILON : FLT_EPSILON; }
};

template <class T> struct initializer_list {
  const T* __items;
  size_t __count;
  initializer_list(const T* items = nullptr, size_t count = 0) : __items(items), __count(count) {}
  size_t size() const { return __count; }
  const T* begin() const { return __items; }
  const T* end() const { return __items + __count; }
};

template <class A, class B> struct pair { A first; B second; };
template <class A, class B> pair<A, B> make_pair(A first, B second) { return {first, second}; }
template <class T> T& move(T& value) { return value; }
template <class T> T& forward(T& value) { return value; }
template <class T> void swap(T& a, T& b) { T first = a; a = b; b = first; }
template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> constexpr T clamp(T value, T low, T high) { return value < low ? low : high < value ? high : value; }
template <class T = void> struct plus { template <class U> U operator()(U a, U b) const { return a + b; } };
template <class T = void> struct multiplies { template <class U> U operator()(U a, U b) const { return a * b; } };
template <class T = void> struct less { template <class U> bool operator()(const U& a, const U& b) const { return a < b; } };
template <class T = void> struct greater { template <class U> bool operator()(const U& a, const U& b) const { return b < a; } };

template <class T, size_t Length> T* begin(T (&array)[Length]) { return array; }
template <class T, size_t Length> T* end(T (&array)[Length]) { return array + Length; }
template <class Items> auto begin(Items& items) { return items.begin(); }
template <class Items> auto end(Items& items) { return items.end(); }
template <class T, size_t Length> constexpr size_t size(T (&)[Length]) { return Length; }
template <class Items> auto size(Items& items) { return items.size(); }
template <class T> long distance(T* first, T* last) { return last - first; }
template <class T, class V> void fill(T* first, T* last, V value) { for (; first != last; ++first) *first = value; }
template <class T, class V> void fill_n(T* first, size_t count, V value) { std::fill(first, first + count, value); }
template <class T, class V> void iota(T* first, T* last, V value) { for (; first != last; ++first) *first = value++; }
template <class T, class F> void generate(T* first, T* last, F make) { for (; first != last; ++first) *first = make(); }
template <class T, class F> void generate_n(T* first, size_t count, F make) { std::generate(first, first + count, make); }
template <class T, class F> void for_each(T* first, T* last, F visit) { for (; first != last; ++first) visit(*first); }
template <class T, class U> U* copy(T* first, T* last, U* to) { while (first != last) *to++ = *first++; return to; }
template <class T, class U> U* copy_n(T* first, size_t count, U* to) { return std::copy(first, first + count, to); }
template <class T, class U, class F> U* copy_if(T* first, T* last, U* to, F holds) {
  for (; first != last; ++first) if (holds(*first)) *to++ = *first;
  return to;
}
template <class T> void reverse(T* first, T* last) {
  while (first < last && first < --last) std::swap(*first++, *last);
}
template <class T, class U, class F> U* transform(T* first, T* last, U* to, F map) {
  while (first != last) *to++ = map(*first++);
  return to;
}
template <class T, class S, class U, class F> U* transform(T* first, T* last, S* other, U* to, F map) {
  while (first != last) *to++ = map(*first++, *other++);
  return to;
}
template <class T, class V> V accumulate(T* first, T* last, V sum) {
  for (; first != last; ++first) sum = sum + *first;
  return sum;
}
template <class T, class V, class F> V accumulate(T* first, T* last, V sum, F combine) {
  for (; first != last; ++first) sum = combine(sum, *first);
  return sum;
}
template <class T, class V = remove_const_t<T>, class F = plus<>> V reduce(T* first, T* last, V sum = {}, F combine = {}) {
  return std::accumulate(first, last, sum, combine);
}
template <class T, class U, class V> V inner_product(T* first, T* last, U* other, V sum) {
  while (first != last) sum = sum + *first++ * *other++;
  return sum;
}
template <class T, class U> U* partial_sum(T* first, T* last, U* to) {
  for (remove_const_t<T> sum = 0; first != last; ++first) *to++ = sum += *first;
  return to;
}
template <class T, class U> U* inclusive_scan(T* first, T* last, U* to) { return std::partial_sum(first, last, to); }
template <class T, class U, class V> U* exclusive_scan(T* first, T* last, U* to, V sum) {
  for (; first != last; ++first) {
    V before = sum;
    sum += *first;
    *to++ = before;
  }
  return to;
}
template <class T, class U> bool equal(T* first, T* last, U* other) {
  while (first != last) if (!(*first++ == *other++)) return false;
  return true;
}
template <class T, class F> bool all_of(T* first, T* last, F holds) {
  for (; first != last; ++first) if (!holds(*first)) return false;
  return true;
}
template <class T, class F> T* find_if(T* first, T* last, F holds) {
  while (first != last && !holds(*first)) ++first;
  return first;
}
template <class T, class V> T* find(T* first, T* last, V value) {
  while (first != last && !(*first == value)) ++first;
  return first;
}
template <class T, class F> bool any_of(T* first, T* last, F holds) { return std::find_if(first, last, holds) != last; }
template <class T, class F> long count_if(T* first, T* last, F holds) {
  long found = 0;
  for (; first != last; ++first) found += bool(holds(*first));
  return found;
}
template <class T, class V> long count(T* first, T* last, V value) {
  long found = 0;
  for (; first != last; ++first) found += *first == value;
  return found;
}
template <class T> T* max_element(T* first, T* last) {
  T* found = first;
  for (; first != last; ++first) if (*found < *first) found = first;
  return found;
}
template <class T> T* min_element(T* first, T* last) {
  T* found = first;
  for (; first != last; ++first) if (*first < *found) found = first;
  return found;
}
template <class T> bool is_sorted(T* first, T* last) {
  for (; last - first > 1; ++first) if (first[1] < first[0]) return false;
  return true;
}

// Moves the item at `root` down a heap of `count` items, whose greatest is its first.
template <class T, class F> void __sift(T* heap, long root, long count, F& is_less) {
  T item = heap[root];
  for (long child; (child = 2 * root + 1) < count; root = child) {
    child += child + 1 < count && is_less(heap[child], heap[child + 1]);
    if (!is_less(item, heap[child])) break;
    heap[root] = heap[child];
  }
  heap[root] = item;
}
template <class T, class F = less<>> void sort(T* first, T* last, F is_less = {}) {
  for (long root = (last - first) / 2 - 1; root >= 0; root--) __sift(first, root, last - first, is_less);
  for (long count = last - first - 1; count > 0; count--) {
    std::swap(first[0], first[count]);
    __sift(first, 0, count, is_less);
  }
}
}
