// Captures of CUDA graphs. Nothing is recorded: the "graph" is the number of nodes, and what matters
// is whether other calls ruin the capture.
#include <set>
#include <utility>

#include "state.h"

using namespace sim;

namespace {

thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

}  // namespace

void sim::check_beside_capture(const std::string& name) {
  static const auto& always = *new std::set<std::string>{"cuCtxSynchronize", "cuCtxRecordEvent"};
  // cuda.h calls these "potentially unsafe", without a list. This one errs on the long side.
  static const auto& unless_relaxed = *new std::set<std::string>{
      "cuEventQuery",   "cuEventSynchronize", "cuMemAllocFromPoolAsync", "cuMemAllocManaged",
      "cuMemAlloc_v2",  "cuMemFreeAsync",     "cuMemFreeHost",           "cuMemFree_v2",
      "cuMemHostAlloc", "cuModuleUnload",     "cuStreamQuery",           "cuStreamSynchronize"};
  if (!state().capture.stream) return;
  const bool relaxed = capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED;
  if (always.count(name) || (!relaxed && unless_relaxed.count(name))) {
    state().capture.invalidated = true;
    throw Failure{CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED};
  }
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  ENTRY(kCleanup, { std::swap(*mode, capture_mode); });
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
  ENTRY(kInitialized, {
    require(mode == CU_STREAM_CAPTURE_MODE_GLOBAL && !state().capture.stream,
            CUDA_ERROR_NOT_SUPPORTED, "there is only one capture, in the global mode");
    state().capture.stream = &stream_of(handle);
  });
}

CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  ENTRY(kInitialized, {
    const Capture capture = std::exchange(state().capture, Capture{});
    if (capture.invalidated) throw Failure{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
    *graph = reinterpret_cast<CUgraph>(capture.nodes);
  });
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  ENTRY(kInitialized, {
    const Stream *stream = &stream_of(handle), *captured = state().capture.stream;
    if (captured && captured->blocking && stream == &captured->context->legacy) {
      throw Failure{CUDA_ERROR_STREAM_CAPTURE_IMPLICIT};
    }
    *status = stream == captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}
