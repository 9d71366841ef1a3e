// The shipped kernels and the tests' own, compiled for the host from the source that NVRTC gets.
#include <dlfcn.h>
#include <math.h>

#include <cstring>
#include <tuple>
#include <utility>

#include "grid.h"

using namespace sim;

namespace {

struct alignas(4) uchar4 {
  unsigned char x, y, z, w;
};
struct alignas(8) ushort4 {
  unsigned short x, y, z, w;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

// The launch's device, and the blocks that it last read and wrote.
int launch_device;
Block reading, writing;

template <typename Word>
inline Word* checked(const Word* pointer, Block& block) {
  const auto address = reinterpret_cast<CUdeviceptr>(pointer);
  if (address % sizeof(Word))
    violate(CUDA_ERROR_MISALIGNED_ADDRESS, "a kernel's access is misaligned");
  if (address < block.address || address + sizeof(Word) > block.address + block.size) {
    block = accessible(address, sizeof(Word), launch_device);
  }
  return reinterpret_cast<Word*>(block.bytes + (address - block.address));
}

template <typename Word>
inline Word __ldg(const Word* pointer) {
  return *checked(pointer, reading);
}

template <typename Word>
inline void __stwb(Word* pointer, Word word) {
  *checked(pointer, writing) = word;
}

inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return __uint128_t(a) * b >> 64; }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const uint64_t bytes = uint64_t(high) << 32 | low;
  unsigned result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    result |= unsigned(bytes >> 8 * (selectors >> 4 * byte & 7) & 0xff) << 8 * byte;
  }
  return result;
}

template <typename Word>
inline void atomicMin(Word* pointer, Word word) {
  if (word < __ldg(pointer)) __stwb(pointer, word);
}

template <typename To, typename From>
inline To with_bits_of(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

inline float __uint_as_float(unsigned bits) { return with_bits_of<float>(bits); }
inline unsigned __float_as_uint(float value) { return with_bits_of<unsigned>(value); }
inline double __longlong_as_double(long long bits) { return with_bits_of<double>(bits); }
inline long long __double_as_longlong(double value) { return with_bits_of<long long>(value); }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline void __trap() { throw Failure{CUDA_ERROR_LAUNCH_FAILED}; }

}  // namespace

#define __device__
#define __global__
#define __forceinline__ static inline
#define __shared__ static
#define __launch_bounds__(...)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#include "batch.cu"
#include "cast.cu"
#include "copy.cu"

// The tests' kernels always check their indices here, so that a wrong shape cannot crash the host.
#define STRIDED_CHECK_BOUNDS
#undef __shared__
#define __shared__
#include "user-kernels.cu"
int shared_words[kMostSharedBytes / sizeof(int)];
#pragma GCC diagnostic pop

namespace {

// An argument need not be aligned.
template <typename Parameter>
Parameter copy_of(const void* bytes) {
  Parameter parameter;
  memcpy(&parameter, bytes, sizeof parameter);
  return parameter;
}

template <typename... Parameters, size_t... kIndices>
HostKernel describe(void (*entry)(Parameters...), bool is_users, std::index_sequence<kIndices...>) {
  const auto bind = [entry]([[maybe_unused]] void** list) -> std::function<void()> {
    const std::tuple<Parameters...> arguments(copy_of<Parameters>(list[kIndices])...);
    return [=] { std::apply(entry, arguments); };
  };
  return {{sizeof(Parameters)...}, bind, is_users};
}

template <typename... Parameters>
HostKernel users(void (*entry)(Parameters...), int most_threads = kMostThreads, int static_shared_bytes = 0) {
  HostKernel kernel = describe(entry, true, std::index_sequence_for<Parameters...>());
  kernel.most_threads = most_threads;
  kernel.static_shared_bytes = static_shared_bytes;
  return kernel;
}

template <typename Parameter>
HostKernel shipped(void* entry) {
  return describe(reinterpret_cast<void (*)(Parameter)>(entry), false, std::index_sequence<0>());
}

}  // namespace

const HostKernel* sim::find_kernel(const std::string& name) {
  static auto& known = *new std::map<std::string, HostKernel>{
      {"add", users(add)},
      {"copy_first", users(copy_first)},
      {"count_threads", users(count_threads)},
      {"nothing", users(nothing)},
      {"read_at", users(read_at)},
      {"reverse_in_both", users(reverse_in_both, 96, sizeof own_words)},
      {"reverse_in_shared", users(reverse_in_shared)},
      {"scale", users(scale)},
      {"store_scalars", users(store_scalars)},
      {"_Z4fillIiEvN7strided4ViewIT_Li1EEES2_", users(fill<int>)},
      {"_Z4fillIdEvN7strided4ViewIT_Li1EEES2_", users(fill<double>)},
  };
  if (!known.count(name)) {
    void* entry = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name.c_str());
    if (!entry) return nullptr;
    const std::string family = name.substr(0, name.find('_'));
    known[name] = family == "cast" || family == "compare" ? shipped<CastArguments>(entry)
                  : family == "take"                      ? shipped<TakeArguments>(entry)
                  : family == "check"                     ? shipped<CheckArguments>(entry)
                  : family == "runs"                      ? shipped<RunArguments>(entry)
                                                          : shipped<Arguments>(entry);
  }
  return &known[name];
}

void sim::begin_launch(int device) {
  launch_device = device;
  reading = writing = Block{};
}
