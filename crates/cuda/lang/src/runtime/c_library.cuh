// As much of C's library as a tutorial's `main` needs.

enum __memory { __host_memory, __device_memory, __managed_memory };
__host__ void* __allocate(size_t, __memory) = allocate;
__host__ void __release(const void*, __memory) = release;
__host__ void __copy(void*, const void*, size_t, int) = copy;
__host__ void __fill(void*, int, size_t, bool) = fill;
__host__ double __seconds() = clock;
__host__ void __allow_shared_memory(const void*, int) = allow_shared_memory;
__host__ int __occupancy(const void*, int, size_t) = occupancy;
__host__ size_t __used_memory() = used_memory;
__host__ long __property(int) = property;
__host__ void exit(int) = exit;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000
#define PRIu64 "lu"
#define PRId64 "ld"
enum { stdout = 1, stderr };
#define fprintf(stream, ...) printf(__VA_ARGS__)
__host__ int snprintf(char*, size_t, const char*, ...) = format;
#define sprintf(to, ...) snprintf(to, SIZE_MAX, __VA_ARGS__)
__host__ void abort() { exit(134); }
__host__ int fflush(int) { return 0; }
__host__ void setbuf(int, char*) {}
__host__ int puts(const char* text) { return printf("%s\n", text); }
__host__ int fputs(const char* text, int) { return printf("%s", text); }
__host__ void perror(const char* text) { puts(text); }
__host__ int putchar(int letter) { return printf("%c", letter); }
__host__ int fputc(int letter, int) { return putchar(letter); }
__host__ int putc(int letter, int) { return putchar(letter); }
__host__ void* malloc(size_t bytes) { return __allocate(bytes, __host_memory); }
__host__ void* calloc(size_t count, size_t bytes) { return malloc(count * bytes); }
__host__ void* aligned_alloc(size_t, size_t bytes) { return malloc(bytes); }
__host__ int posix_memalign(void** made, size_t, size_t bytes) { *made = malloc(bytes); return 0; }
__host__ void free(const void* address) { __release(address, __host_memory); }
__host__ void* memcpy(void* to, const void* from, size_t bytes) { __copy(to, from, bytes, -1); return to; }
__host__ void* memset(void* to, int byte, size_t bytes) { __fill(to, byte, bytes, false); return to; }
__host__ void* memmove(void* to, const void* from, size_t bytes) {
  void* copy = memcpy(malloc(bytes), from, bytes);
  memcpy(to, copy, bytes);
  free(copy);
  return to;
}

// A thread fills and copies by the widest words that its pointers' types allow, up to 4 bytes.
template <class T> constexpr size_t __word_size = alignof(T) < 4 ? alignof(T) : 4;
template <> constexpr size_t __word_size<void> = 1;
template <> constexpr size_t __word_size<const void> = 1;
template <size_t Size> struct __word { typedef unsigned type; };
template <> struct __word<2> { typedef unsigned short type; };
template <> struct __word<1> { typedef unsigned char type; };
template <class T> __device__ void* memset(T* to, int byte, size_t bytes) {
  typedef typename __word<__word_size<T>>::type Word;
#pragma unroll
  for (size_t i = 0; i < bytes / sizeof(Word); i++) ((Word*)to)[i] = (byte & 255) * 0x01010101u;
  for (size_t i = bytes - bytes % sizeof(Word); i < bytes; i++) ((char*)to)[i] = byte;
  return to;
}
template <class T, class U> __device__ void* memcpy(T* to, const U* from, size_t bytes) {
  typedef typename __word<min(__word_size<T>, __word_size<U>)>::type Word;
#pragma unroll
  for (size_t i = 0; i < bytes / sizeof(Word); i++) ((Word*)to)[i] = ((const Word*)from)[i];
  for (size_t i = bytes - bytes % sizeof(Word); i < bytes; i++) ((char*)to)[i] = ((const char*)from)[i];
  return to;
}

__host__ size_t strlen(const char* text) { size_t length = 0; while (text[length]) length++; return length; }
__host__ char* strcpy(char* to, const char* from) { return (char*)memcpy(to, from, strlen(from) + 1); }
__host__ char* strcat(char* to, const char* from) { strcpy(to + strlen(to), from); return to; }
__host__ char* strncpy(char* to, const char* from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = *from ? *from++ : 0;
  return to;
}
__host__ int strncmp(const char* a, const char* b, size_t count) {
  for (size_t i = 0; i < count; i++) if (a[i] != b[i] || !a[i]) return a[i] - b[i];
  return 0;
}
__host__ int strcmp(const char* a, const char* b) { return strncmp(a, b, -1); }
__host__ int memcmp(const void* a, const void* b, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) {
    int difference = ((const uint8_t*)a)[i] - ((const uint8_t*)b)[i];
    if (difference) return difference;
  }
  return 0;
}
int isdigit(int letter) { return letter >= '0' && letter <= '9'; }
int islower(int letter) { return letter >= 'a' && letter <= 'z'; }
int isupper(int letter) { return letter >= 'A' && letter <= 'Z'; }
int isalpha(int letter) { return islower(letter) || isupper(letter); }
int isspace(int letter) { return letter == ' ' || letter >= '\t' && letter <= '\r'; }
int tolower(int letter) { return isupper(letter) ? letter - 'A' + 'a' : letter; }
int toupper(int letter) { return islower(letter) ? letter - 'a' + 'A' : letter; }
__host__ long strtol(const char* text, char** end, int base) {
  if (end) *end = (char*)text;
  while (isspace(*text)) text++;
  long value = 0, sign = *text == '-' ? -1 : 1;
  text += *text == '-' || *text == '+';
  if ((base == 0 || base == 16) && text[0] == '0' && tolower(text[1]) == 'x') text += 2, base = 16;
  if (base == 0) base = *text == '0' ? 8 : 10;
  for (;; text++) {
    int digit = isdigit(*text) ? *text - '0' : isalpha(*text) ? tolower(*text) - 'a' + 10 : base;
    if (digit >= base) return sign * value;
    value = base * value + digit;
    if (end) *end = (char*)text + 1;
  }
}
__host__ unsigned long strtoul(const char* text, char** end, int base) { return strtol(text, end, base); }
__host__ unsigned long long strtoull(const char* text, char** end, int base) { return strtol(text, end, base); }
__host__ long atol(const char* text) { return strtol(text, nullptr, 10); }
__host__ long long atoll(const char* text) { return atol(text); }
__host__ int atoi(const char* text) { return atol(text); }
__host__ double atof(const char* text) {
  while (*text == ' ') text++;
  double digits = 0, sign = *text == '-' ? -1 : 1;
  int places = 0;
  bool has_point = false;
  for (text += *text == '-' || *text == '+'; *text >= '0' && *text <= '9' || *text == '.' && !has_point; text++) {
    places += has_point;
    if (*text == '.') has_point = true; else digits = 10 * digits + (*text - '0');
  }
  if (*text == 'e' || *text == 'E') places -= atoi(text + 1);
  return sign * (places > 0 ? digits / pow(10.0, places) : digits * pow(10.0, -places));
}
__host__ char* getenv(const char*) { return nullptr; }

// The parser gives these to a `main` that takes arguments.
__host__ char** __arguments() {
  static char* words[2] = {"program"};
  return words;
}

// The numbers are those that the same seed gives on Linux: each word is the sum of the 3rd and the 31st before it.
struct __generator { unsigned words[32], count; };
__generator __random;
__host__ void srand(unsigned seed) {
  unsigned* words = __random.words;
  words[0] = seed ? seed : 1;
  for (int i = 1; i < 31; i++) words[i] = (16807ll * (int)words[i - 1] % RAND_MAX + RAND_MAX) % RAND_MAX;
  for (int i = 31; i < 344; i++) words[i % 32] = words[(i - 31) % 32] + (i < 34 ? 0 : words[(i - 3) % 32]);
  __random.count = 344;
}
__host__ int rand() {
  unsigned at = __random.count;
  if (!at) srand(1), at = __random.count;
  __random.count = at + 1;
  return (__random.words[at & 31] = __random.words[(at + 1) & 31] + __random.words[(at - 3) & 31]) >> 1;
}
__host__ long random() { return rand(); }
__host__ void srand48(long seed) { srand(seed); }
__host__ double drand48() { return rand() / 2147483648.0; }

// Every clock gives the modelled time, in which host code takes none.
typedef long time_t, clock_t;
struct timeval { long tv_sec, tv_usec; };
__host__ time_t time(time_t*) { return 0; }
__host__ clock_t clock() { return __seconds() * CLOCKS_PER_SEC; }
__host__ int gettimeofday(timeval* now, void*) { *now = {clock() / 1000000, clock() % 1000000}; return 0; }
struct timezone { int tz_minuteswest, tz_dsttime; };
struct timespec { long tv_sec, tv_nsec; };
enum { CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW = 4 };
__host__ long __nanoseconds() { return __seconds() * 1e9; }
__host__ int clock_gettime(int, timespec* now) { *now = {__nanoseconds() / 1000000000, __nanoseconds() % 1000000000}; return 0; }
