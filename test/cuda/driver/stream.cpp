// Streams and events, over a graph of work that runs only when it is waited for.
#include <algorithm>
#include <chrono>

#include "state.h"

using namespace sim;

namespace {

// A loop that polls must end, so work that is asked about this often runs.
constexpr int kPatientPolls = 1000;

thread_local std::shared_ptr<Stream> per_thread[kDevices];

std::shared_ptr<Stream> make_stream(CUctx_st* context, bool blocking) {
  auto stream = std::make_shared<Stream>(Stream{context, blocking, nullptr});
  if (blocking) context->blocking.push_back(stream);
  return stream;
}

void run(Work& work) {
  // A context that has faulted runs nothing more.
  if (work.action && work.context->fault == CUDA_SUCCESS) {
    try {
      work.action();
    } catch (Failure failure) {
      work.context->fault = failure.status;
    }
  }
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  work.finished_ms = std::chrono::duration<double, std::milli>(now).count();
  work.action = nullptr;
  work.done = true;
}

void run_with_predecessors(WorkRef last) {
  // A chain can be too long to recurse over.
  for (std::vector<WorkRef> path{last}; !path.empty();) {
    const WorkRef work = path.back();
    if (!work->after.empty()) {
      path.push_back(work->after.back());
      work->after.pop_back();
      continue;
    }
    if (!work->done) run(*work);
    path.pop_back();
  }
}

// Whether anything but markers and waits has yet to run, as on a device that is slow but not stuck.
bool is_busy(const WorkRef& last) {
  std::vector<Work*> open{last.get()}, seen;
  while (!open.empty()) {
    Work* work = open.back();
    open.pop_back();
    if (!work || work->done || std::count(seen.begin(), seen.end(), work)) continue;
    if (work->action) return true;
    seen.push_back(work);
    for (auto& earlier : work->after) open.push_back(earlier.get());
  }
  return false;
}

void query(const WorkRef& work) {
  if (!work || work->done) return;
  if (is_busy(work) && (state().held || ++work->polls < kPatientPolls)) {
    throw Failure{CUDA_ERROR_NOT_READY};
  }
  run_with_predecessors(work);
}

Event& event_of(CUevent handle) {
  const auto found = state().events.find(handle);
  require(found != state().events.end(), CUDA_ERROR_INVALID_HANDLE, "the event is not alive");
  return found->second;
}

}  // namespace

Stream& sim::stream_of(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return current()->legacy;
  if (handle == CU_STREAM_PER_THREAD) {
    auto& stream = per_thread[current()->device];
    if (!stream) stream = make_stream(current(), true);
    return *stream;
  }
  const auto found = state().streams.find(handle);
  require(found != state().streams.end(), CUDA_ERROR_INVALID_HANDLE, "the stream is not alive");
  healthy(found->second->context);
  return *found->second;
}

Stream& sim::current_stream(CUstream handle) {
  Stream& stream = stream_of(handle);
  require(stream.context == current(), CUDA_ERROR_INVALID_HANDLE, "the stream's context differs");
  return stream;
}

WorkRef sim::enqueue(Stream& stream, std::function<void()> action) {
  CUctx_st* context = stream.context;
  Capture& capture = state().capture;
  if (&stream == capture.stream) {
    ++capture.nodes;
    return nullptr;
  }
  if (capture.stream && capture.stream->blocking && &stream == &capture.stream->context->legacy) {
    capture.invalidated = true;
    throw Failure{CUDA_ERROR_STREAM_CAPTURE_IMPLICIT};
  }
  auto work = std::make_shared<Work>(Work{context, std::move(action), {}});
  const auto follow = [&](const Stream& other) {
    if (other.last && !other.last->done) work->after.push_back(other.last);
  };
  follow(stream);
  if (stream.blocking) follow(context->legacy);
  if (&stream == &context->legacy) {
    for (auto& other : context->blocking) {
      if (const auto alive = other.lock()) follow(*alive);
    }
  }
  while (!context->pending.empty() && context->pending.back()->done) context->pending.pop_back();
  context->pending.push_back(work);
  return stream.last = work;
}

void sim::wait_for(WorkRef work) {
  if (!work) return;
  if (is_busy(work)) state().resumed.wait(state().mutex, [] { return !state().held; });
  run_with_predecessors(work);
  healthy(work->context);
}

void sim::wait_for_context(CUctx_st* context) {
  // Newest first, which is the order that shows a missing wait.
  const auto pending = context->pending;
  std::for_each(pending.rbegin(), pending.rend(), wait_for);
  auto& all = context->pending;
  all.erase(std::remove_if(all.begin(), all.end(), [](auto& work) { return work->done; }),
            all.end());
}

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  ENTRY(kInitialized, {
    require(flags <= CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE, "unknown flags");
    auto stream = make_stream(current(), flags != CU_STREAM_NON_BLOCKING);
    state().streams[*handle = new_handle<CUstream>()] = stream;
  });
}

CUresult cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int) {
  return cuStreamCreate(handle, flags);
}

CUresult cuStreamDestroy(CUstream handle) {
  ENTRY(kCleanup, {
    require(state().streams.erase(handle), CUDA_ERROR_INVALID_HANDLE, "the stream is not alive");
  });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  ENTRY(kInitialized, {
    if (stream_of(handle).context->green) throw Failure{CUDA_ERROR_NOT_SUPPORTED};
    *context = stream_of(handle).context;
  });
}

CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext* context, CUgreenCtx* green) {
  ENTRY(kInitialized, {
    CUctx_st* own = stream_of(handle).context;
    *context = &state().contexts[own->device];
    *green = own->green ? reinterpret_cast<CUgreenCtx>(own) : nullptr;
  });
}

CUresult cuGreenCtxStreamCreate(CUstream* handle, CUgreenCtx, unsigned, int) {
  ENTRY(kInitialized, {
    state().streams[*handle = new_handle<CUstream>()] = make_stream(&state().green, false);
  });
}

CUresult cuStreamQuery(CUstream handle) {
  ENTRY(kInitialized, { query(stream_of(handle).last); });
}

CUresult cuStreamSynchronize(CUstream handle) {
  ENTRY(kInitialized, { wait_for(stream_of(handle).last); });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  ENTRY(kInitialized, {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    const WorkRef recorded = event_of(event).recorded;
    Stream& stream = stream_of(handle);
    if (!recorded || state().ignoring_waits) return;
    if (const WorkRef wait = enqueue(stream, nullptr)) wait->after.push_back(recorded);
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  ENTRY(kInitialized, {
    const Event event{current(), flags, nullptr};
    state().events[*handle = new_handle<CUevent>()] = event;
  });
}

CUresult cuEventDestroy(CUevent handle) {
  ENTRY(kCleanup, {
    require(state().events.erase(handle), CUDA_ERROR_INVALID_HANDLE, "the event is not alive");
  });
}

CUresult cuEventRecord(CUevent handle, CUstream on) {
  ENTRY(kInitialized, {
    Event& event = event_of(handle);
    Stream& stream = stream_of(on);
    require(event.context == stream.context, CUDA_ERROR_INVALID_HANDLE, "the contexts differ");
    event.recorded = enqueue(stream, nullptr);
  });
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent handle) {
  ENTRY(kInitialized, {
    Event& event = event_of(handle);
    require(event.context == healthy(context), CUDA_ERROR_INVALID_HANDLE, "the contexts differ");
    event.recorded = std::make_shared<Work>(Work{context, nullptr, context->pending});
  });
}

CUresult cuEventQuery(CUevent handle) {
  ENTRY(kInitialized, {
    healthy(event_of(handle).context);
    query(event_of(handle).recorded);
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  ENTRY(kInitialized, { wait_for(event_of(handle).recorded); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent from, CUevent to) {
  ENTRY(kInitialized, {
    const Event &start = event_of(from), &end = event_of(to);
    const bool timed = !((start.flags | end.flags) & CU_EVENT_DISABLE_TIMING);
    require(timed && start.recorded && end.recorded && start.context == end.context,
            CUDA_ERROR_INVALID_HANDLE, "the events cannot be compared");
    if (!start.recorded->done || !end.recorded->done) throw Failure{CUDA_ERROR_NOT_READY};
    *milliseconds = end.recorded->finished_ms - start.recorded->finished_ms;
  });
}
