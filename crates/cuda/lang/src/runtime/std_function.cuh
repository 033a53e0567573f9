// `std::function`, with up to eight parameters. It keeps what it calls on the heap, and a copy shares that.

namespace std {
template <class F, class Result, class... Parameters> __host__ Result __invoke(void* callable, Parameters... arguments) {
  if constexpr (is_same_v<Result, void>) (*(F*)callable)(arguments...);
  else return (*(F*)callable)(arguments...);
}

// `head` declares the types of the parameters, in brackets, and the types themselves follow.
#define __FUNCTION(head, ...) \
  template <class Result __WITHOUT_BRACKETS head> struct function<Result(__VA_ARGS__)> { \
    void* __callable = nullptr; \
    Result (*__call)(void*, ##__VA_ARGS__) = nullptr; \
    __host__ function() {} \
    template <class F> __host__ function(F callable) : __callable(new F(callable)), __call(__invoke<F, Result, ##__VA_ARGS__>) {} \
    __host__ explicit operator bool() const { return __callable; } \
    template <class... Given> __host__ Result operator()(Given&&... arguments) const { return __call(__callable, arguments...); } \
  };
#define __WITHOUT_BRACKETS(...) __VA_ARGS__
template <class Signature> struct function;
__FUNCTION(())
__FUNCTION((, class A), A)
__FUNCTION((, class A, class B), A, B)
__FUNCTION((, class A, class B, class C), A, B, C)
__FUNCTION((, class A, class B, class C, class D), A, B, C, D)
__FUNCTION((, class A, class B, class C, class D, class E), A, B, C, D, E)
__FUNCTION((, class A, class B, class C, class D, class E, class G), A, B, C, D, E, G)
__FUNCTION((, class A, class B, class C, class D, class E, class G, class H), A, B, C, D, E, G, H)
__FUNCTION((, class A, class B, class C, class D, class E, class G, class H, class I), A, B, C, D, E, G, H, I)
}
