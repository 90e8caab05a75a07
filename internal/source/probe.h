// Has the compiler describe a kernel. The description is the mangled name of an instantiation of
// warptest::entry, so nvcc and g++ give it in one form and nothing has to run to read it.
// No standard header is included: they would triple the compile time of a small file.
namespace warptest {

// The same values as Kind in signature.go.
enum Kind { kVoid, kBool, kSigned, kUnsigned, kFloat, kPointer, kStruct };

template <class T, int kind, unsigned long size, unsigned long align, class... Element>
struct Type {};

template <auto kernel>
struct Address {};

template <class T>
constexpr int kindOf() {
  if constexpr (__is_enum(T)) {
    return kindOf<__underlying_type(T)>();
  } else if constexpr (__is_class(T) || __is_union(T)) {
    return kStruct;
  } else if constexpr (T(0.5) == T(1)) {
    return kBool;
  } else if constexpr (T(0.5) != T(0)) {
    return kFloat;
  } else {
    return T(-1) < T(0) ? kSigned : kUnsigned;
  }
}

// Void, functions and incomplete types have no size, and match any buffer.
template <class T, class = void>
struct DescribeValue {
  using type = Type<T, kVoid, 0, 1>;
};

template <class T>
struct DescribeValue<T, decltype(void(sizeof(T[1])))> {
  using type = Type<T, kindOf<T>(), sizeof(T), alignof(T)>;
};

template <class T>
struct Describe : DescribeValue<T> {};

template <class T>
struct Describe<T*> {
  using type = Type<T*, kPointer, sizeof(T*), alignof(T*), typename Describe<T>::type>;
};

// A pointer to rows matches a buffer of their elements.
template <class T, unsigned long n>
struct Describe<T (*)[n]> : Describe<T*> {};

template <class T>
struct Describe<T* const> : Describe<T*> {};

#ifdef __WARPTEST_SIM__
// The simulator calls a kernel through its entry, which unpacks the arguments.
template <class... Rest>
struct Unpack {
  template <unsigned long offset, class Kernel, class... Done>
  __attribute__((always_inline)) static void call(Kernel kernel, char*, Done&... done) {
    kernel(done...);
  }
};

template <class Next, class... Rest>
struct Unpack<Next, Rest...> {
  template <unsigned long offset, class Kernel, class... Done>
  __attribute__((always_inline)) static void call(Kernel kernel, char* args, Done&... done) {
    constexpr unsigned long at = (offset + alignof(Next) - 1) / alignof(Next) * alignof(Next);
    Unpack<Rest...>::template call<at + sizeof(Next)>(kernel, args, done..., *(Next*)(args + at));
  }
};

template <class... Params>
Unpack<Params...> unpackerOf(void (*)(Params...));

template <auto kernel>
decltype(kernel) pointerOf(Address<kernel>);

template <int index, class Kernel, class... Types>
__attribute__((no_sanitize("thread", "undefined"), no_sanitize_coverage)) void entry(void* kernel,
                                                                                     char* args) {
  using Pointer = decltype(pointerOf(Kernel()));
  decltype(unpackerOf(Pointer()))::template call<0>((Pointer)kernel, args);
}
#else
template <int index, class Kernel, class... Types>
__global__ void entry() {}
#endif

template <int index, auto kernel, class... Params>
void* probe(void (*)(Params...)) {
  return (void*)entry<index, Address<kernel>, typename Describe<Params>::type...>;
}

}  // namespace warptest
