// A strict, simulated libcuda.so.1 for tests. It never ships.
//
// It does the least that the documentation promises: work runs only when something waits for it,
// and only the work that is ordered before that wait. Whatever a real driver would leave undefined
// is recorded as a violation, which fails the test.
#pragma once

#include <cuda.h>

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace sim {

constexpr int kDevices = 2;
constexpr int kMostThreads = 1024, kDefaultSharedBytes = 48 << 10, kMostSharedBytes = 227 << 10;

// Ends the call, or the work, with this status.
struct Failure {
  CUresult status;
};

struct Work {
  CUctx_st* context;
  std::function<void()> action;
  std::vector<std::shared_ptr<Work>> after;
  bool done = false;
  int polls = 0;
  double finished_ms = 0;
};
using WorkRef = std::shared_ptr<Work>;

struct Stream {
  CUctx_st* context;
  // Whether it synchronises with the legacy stream.
  bool blocking;
  WorkRef last;
};

struct Event {
  CUctx_st* context;
  unsigned flags;
  WorkRef recorded;
};

enum class Kind { kDevice, kPooled, kPinned, kManaged };

struct Block {
  CUdeviceptr address;
  size_t size;
  Kind kind;
  int device;
  char* bytes;
  // Pool memory becomes usable, and goes, in stream order.
  bool usable;
  bool freed = false;
  // The other devices that may touch it, a bit each.
  unsigned peers = 0;
};

}  // namespace sim

// A device's primary context, or a green one.
struct CUctx_st {
  int device = 0;
  bool green = false;
  int retained = 0;
  CUresult fault = CUDA_SUCCESS;
  size_t used = 0;
  sim::Stream legacy{this, false, nullptr};
  std::vector<std::weak_ptr<sim::Stream>> blocking;
  std::vector<sim::WorkRef> pending;
};

namespace sim {

// A capture of a CUDA graph, in the default, global mode.
struct Capture {
  Stream* stream = nullptr;
  bool invalidated = false;
  size_t nodes = 0;
};

struct State {
  std::mutex mutex;
  std::condition_variable_any resumed;
  bool initialized = false;
  CUctx_st contexts[kDevices];
  // One is enough, of device 0.
  CUctx_st green;
  Capture capture;
  std::map<CUstream, std::shared_ptr<Stream>> streams;
  std::map<CUevent, Event> events;
  std::map<CUdeviceptr, Block> blocks;
  size_t user_modules = 0;
  uintptr_t next_handle = 0x10000;

  // What tests set and read.
  size_t capacity = size_t(16) << 30;
  bool held = false;
  bool ignoring_waits = false;
  std::vector<std::string> violations;
};

State& state();

// Calls, launches and bytes. They are per thread, so that background threads do not change them.
std::map<std::string, size_t>& counts();

// An integer from the environment variable STRIDED_SIM_<name>.
int setting(const char* name, int fallback);

[[noreturn]] void violate(CUresult status, const std::string& what);

inline void require(bool condition, CUresult status, const char* what) {
  if (!condition) violate(status, what);
}

enum class Phase { kAny, kInitialized, kCleanup };

// Runs one entry point under the lock. An injected failure replaces its effect, except in clean-up,
// where a real driver fails only because the thing has gone already.
CUresult enter(const char* name, Phase phase, const std::function<void()>& body);

#define ENTRY(phase, ...) return sim::enter(__func__, sim::Phase::phase, [&] __VA_ARGS__)

// Fails, and ruins the capture, if one is under way and this thread may not make the call.
void check_beside_capture(const std::string& name);

// The calling thread's context, which must exist and must not have faulted.
CUctx_st* current();
CUctx_st* healthy(CUctx_st* context);

template <typename Handle>
Handle new_handle() {
  return reinterpret_cast<Handle>(state().next_handle += 16);
}

Stream& stream_of(CUstream handle);

// Like `stream_of`, for work that needs the stream's own context to be current.
Stream& current_stream(CUstream handle);

WorkRef enqueue(Stream& stream, std::function<void()> action);
void wait_for(WorkRef work);
void wait_for_context(CUctx_st* context);

// The block that holds `size` bytes at `address`, which `device` must be able to touch now.
Block& accessible(CUdeviceptr address, size_t size, int device);

// Lets the host touch a block of device memory at its own address, as a kernel does, or stops that.
void expose(const Block& block, bool exposed);

// The block around `address`, or null.
Block* find_block(CUdeviceptr address);

}  // namespace sim
