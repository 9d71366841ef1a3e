// Each thread of a block is a fiber that runs until its next barrier, so a missing barrier lets one
// thread overtake all the others.
#include "grid.h"

#include <setjmp.h>
#include <ucontext.h>

using namespace sim;

namespace {

enum class Stop { kBarrier, kEnd, kFault };

struct Fiber {
  jmp_buf resume;
  bool started;
  alignas(16) char stack[128 << 10];
} fibers[kMostThreads];

jmp_buf scheduler;
Stop stop;
Failure fault;
bool on_fiber;
const std::function<void()>* kernel;
unsigned running_thread;

__attribute__((noinline)) void yield(Stop reason) {
  stop = reason;
  if (!_setjmp(fibers[running_thread].resume)) _longjmp(scheduler, 1);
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

void become(unsigned thread) {
  running_thread = thread;
  threadIdx = {thread % blockDim.x, thread / blockDim.x % blockDim.y,
               thread / blockDim.x / blockDim.y};
}

Stop resume(unsigned thread) {
  become(thread);
  on_fiber = true;
  switch_to(fibers[thread]);
  on_fiber = false;
  if (stop == Stop::kFault) throw fault;
  return stop;
}

void run_block() {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  Stop first = resume(0);
  if (first == Stop::kEnd) {
    // With no barrier, the other threads need no stacks of their own.
    for (unsigned thread = 1; thread < threads; ++thread) become(thread), (*kernel)();
    return;
  }
  for (;; first = resume(0)) {
    for (unsigned thread = 1; thread < threads; ++thread) {
      require(resume(thread) == first, CUDA_ERROR_LAUNCH_FAILED,
              "only some threads reached a barrier");
    }
    if (first == Stop::kEnd) return;
  }
}

}  // namespace

void sim::__syncthreads() {
  require(on_fiber, CUDA_ERROR_LAUNCH_FAILED, "only some threads reached a barrier");
  yield(Stop::kBarrier);
}

void sim::run_grid(Dimensions grid, Dimensions block, const std::function<void()>& body) {
  kernel = &body;
  gridDim = grid;
  blockDim = block;
  try {
    // Last first, as nothing may depend on the order of blocks.
    for (blockIdx.z = grid.z; blockIdx.z-- > 0;)
      for (blockIdx.y = grid.y; blockIdx.y-- > 0;)
        for (blockIdx.x = grid.x; blockIdx.x-- > 0;) run_block();
  } catch (Failure) {
    for (Fiber& fiber : fibers) fiber.started = false;
    throw;
  }
}
