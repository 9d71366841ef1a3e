// Runs the shipped kernels' own source on the host. Each thread of a block is a fiber that runs
// until its next barrier, so a missing barrier lets one thread overtake all the others.

#include <dlfcn.h>
#include <setjmp.h>
#include <ucontext.h>

#include <cstring>

#include "state.h"

using namespace sim;

namespace {

struct Dimension {
  unsigned x;
} threadIdx, blockIdx, gridDim;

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

void __syncthreads();

}  // namespace

#define __device__
#define __global__
#define __forceinline__ static inline
#define __shared__ static
#define __launch_bounds__(...)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#include "copy.cu"
#pragma GCC diagnostic pop

struct CUmod_st {
  CUctx_st* context;
  std::string ptx;
};

struct CUfunc_st {
  CUctx_st* context;
  std::string name;
  void (*entry)(Arguments);
};

namespace {

enum class Stop { kBarrier, kEnd, kFault };

struct Fiber {
  jmp_buf resume;
  bool started;
  alignas(16) char stack[128 << 10];
} fibers[kThreads];

jmp_buf scheduler;
Stop stop;
Failure fault;
bool on_fiber;
std::function<void()>* kernel;

__attribute__((noinline)) void yield(Stop reason) {
  stop = reason;
  if (!_setjmp(fibers[threadIdx.x].resume)) _longjmp(scheduler, 1);
}

void __syncthreads() {
  require(on_fiber, CUDA_ERROR_LAUNCH_FAILED, "only some threads reached a barrier");
  yield(Stop::kBarrier);
}

void fiber_main() {
  for (;;) {
    Stop reason = Stop::kEnd;
    try {
      (*kernel)();
    } catch (Failure failure) {
      fault = failure;
      reason = Stop::kFault;
    }
    yield(reason);
  }
}

// ucontext only starts a fiber: each of its switches costs a system call.
__attribute__((noinline)) void switch_to(Fiber& fiber) {
  if (_setjmp(scheduler)) return;
  if (fiber.started) _longjmp(fiber.resume, 1);
  fiber.started = true;
  ucontext_t start;
  getcontext(&start);
  start.uc_stack = {fiber.stack, 0, sizeof fiber.stack};
  makecontext(&start, fiber_main, 0);
  setcontext(&start);
}

Stop resume(unsigned thread) {
  threadIdx.x = thread;
  on_fiber = true;
  switch_to(fibers[thread]);
  on_fiber = false;
  if (stop == Stop::kFault) throw fault;
  return stop;
}

void run_block() {
  Stop first = resume(0);
  if (first == Stop::kEnd) {
    // With no barrier, the other threads need no stacks of their own.
    for (threadIdx.x = 1; threadIdx.x < kThreads; ++threadIdx.x) (*kernel)();
    return;
  }
  for (;; first = resume(0)) {
    for (unsigned thread = 1; thread < kThreads; ++thread) {
      require(resume(thread) == first, CUDA_ERROR_LAUNCH_FAILED,
              "only some threads reached a barrier");
    }
    if (first == Stop::kEnd) return;
  }
}

void run_grid(const CUfunc_st& function, unsigned blocks, const Arguments& arguments) {
  std::function<void()> body = [&] { function.entry(arguments); };
  kernel = &body;
  launch_device = function.context->device;
  reading = writing = Block{};
  gridDim.x = blocks;
  try {
    // Last first, as nothing may depend on the order of blocks.
    for (blockIdx.x = blocks; blockIdx.x-- > 0;) run_block();
  } catch (Failure) {
    for (Fiber& fiber : fibers) fiber.started = false;
    throw;
  }
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTRY(kInitialized, {
    const std::string ptx = static_cast<const char*>(image);
    require(ptx.find("\n.version 8.0") != ptx.npos, CUDA_ERROR_INVALID_PTX,
            "not PTX for CUDA 12.0");
    *module = new CUmod_st{current(), ptx};
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTRY(kInitialized, {
    void* entry = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
    const bool in_ptx = module->ptx.find(".entry " + std::string(name) + "(") != std::string::npos;
    require(entry && in_ptx, CUDA_ERROR_NOT_FOUND, "there is no such kernel");
    require(module->context == current(), CUDA_ERROR_INVALID_HANDLE,
            "the module's context differs");
    *function = new CUfunc_st{module->context, name, reinterpret_cast<void (*)(Arguments)>(entry)};
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream on, void** parameters, void** extra) {
  ENTRY(kInitialized, {
    Stream& stream = current_stream(on);
    require(function->context == current(), CUDA_ERROR_INVALID_HANDLE,
            "the kernel's context differs");
    require(blocks > 0 && blocks < 1u << 31 && threads == kThreads && !shared && !extra &&
                grid_y * grid_z * block_y * block_z == 1,
            CUDA_ERROR_INVALID_VALUE, "the launch has the wrong shape");
    const Arguments arguments = *static_cast<Arguments*>(parameters[0]);
    ++counts()[function->name];
    enqueue(stream, [=] { run_grid(*function, blocks, arguments); });
  });
}
