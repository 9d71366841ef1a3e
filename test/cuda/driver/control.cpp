// The common path of every entry point, and the controls that tests call.
#include <cstdio>
#include <cstdlib>

#include "state.h"

namespace sim {
namespace {

// Per thread, so that the library's background threads cannot change which call fails.
thread_local long calls_until_failure = -1;
thread_local CUresult failure_status;
thread_local const char* running = "";

std::string& failing_name() {
  static auto* name = new std::string;
  return *name;
}
CUresult failing_name_status;

CUresult injected(const char* name) {
  if (failing_name() == name) return failing_name_status;
  if (calls_until_failure < 0 || calls_until_failure-- > 0) return CUDA_SUCCESS;
  ++counts()["injected"];
  return failure_status;
}

}  // namespace

State& state() {
  // Never destroyed: threads may still call in while the process exits.
  static State* state = new State;
  return *state;
}

std::map<std::string, size_t>& counts() {
  // Never destroyed: other libraries call in from their own thread-exit handlers.
  thread_local auto* counts = new std::map<std::string, size_t>;
  return *counts;
}

int setting(const char* name, int fallback) {
  const char* value = getenv((std::string("STRIDED_SIM_") + name).c_str());
  return value ? atoi(value) : fallback;
}

void violate(CUresult status, const std::string& what) {
  state().violations.push_back(std::string(running) + ": " + what);
  if (!state().ignoring_waits && !setting("QUIET", 0)) {
    fprintf(stderr, "simulated CUDA driver: %s\n", state().violations.back().c_str());
  }
  throw Failure{status};
}

CUresult enter(const char* name, Phase phase, const std::function<void()>& body) {
  static const bool stub = setting("STUB", 0);
  if (stub) return CUDA_ERROR_STUB_LIBRARY;
  std::lock_guard lock(state().mutex);
  running = name;
  ++counts()[name];
  ++counts()["calls"];
  if (phase != Phase::kAny && !state().initialized) return CUDA_ERROR_NOT_INITIALIZED;
  const CUresult status = injected(name);
  try {
    check_beside_capture(name);
    if (status == CUDA_SUCCESS || phase == Phase::kCleanup) body();
    return status;
  } catch (Failure failure) {
    return failure.status;
  }
}

}  // namespace sim

using sim::state;

#define CONTROL(...)                   \
  std::lock_guard lock(state().mutex); \
  __VA_ARGS__;                         \
  return 0

// The controls are in no header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-declarations"
extern "C" {

// This thread's call after the next `skip` fails once. A negative `skip` cancels that.
int simFailAfter(long skip, CUresult status) {
  CONTROL(sim::calls_until_failure = skip, sim::failure_status = status);
}

// Every call of one function fails, until another is named.
int simFailAll(const char* name, CUresult status) {
  CONTROL(sim::failing_name() = name, sim::failing_name_status = status);
}

// While held, no work runs and every wait blocks.
int simHold(int held) { CONTROL(state().held = held, state().resumed.notify_all()); }

// cuStreamWaitEvent does nothing, as if it had not been called.
int simIgnoreWaits(int ignoring) { CONTROL(state().ignoring_waits = ignoring); }

int simSetCapacity(size_t bytes) { CONTROL(state().capacity = bytes); }

// Sets or clears the sticky error of a device's context.
int simSetFault(int device, CUresult status) { CONTROL(state().contexts[device].fault = status); }

// Writes the counts and what is alive, as JSON.
int simReport(char* text, size_t size) {
  std::lock_guard lock(state().mutex);
  std::string json = "{\"counts\":{";
  for (auto& [name, count] : sim::counts())
    json += '"' + name + "\":" + std::to_string(count) + ',';
  if (json.back() == ',') json.pop_back();
  size_t blocks[4] = {};
  for (auto& [address, block] : state().blocks) ++blocks[int(block.kind)];
  json += "},\"live\":{\"streams\":" + std::to_string(state().streams.size());
  json += ",\"events\":" + std::to_string(state().events.size());
  json += ",\"device\":" + std::to_string(blocks[0] + blocks[1]);
  json += ",\"pinned\":" + std::to_string(blocks[2]);
  json += ",\"managed\":" + std::to_string(blocks[3]);
  json += ",\"modules\":" + std::to_string(state().user_modules) + "}}";
  return snprintf(text, size, "%s", json.c_str());
}

// Writes the violations, one a line, and forgets them.
int simTakeViolations(char* text, size_t size) {
  std::lock_guard lock(state().mutex);
  std::string lines;
  for (auto& violation : state().violations) lines += violation + '\n';
  state().violations.clear();
  return snprintf(text, size, "%s", lines.c_str());
}

}  // extern "C"
#pragma GCC diagnostic pop
