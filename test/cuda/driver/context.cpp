// Initialisation, devices, contexts and error names.
#include <dlfcn.h>

#include <cstdio>

#include "state.h"

using namespace sim;

namespace {

thread_local std::vector<CUctx_st*> context_stack;

int device_count() { return setting("DEVICES", kDevices); }

CUctx_st* primary(CUdevice device) {
  if (device < 0 || device >= device_count()) throw Failure{CUDA_ERROR_INVALID_DEVICE};
  return &state().contexts[device];
}

void push(CUctx_st* context) {
  const bool known = context == &state().contexts[0] || context == &state().contexts[1];
  require(context == &state().green || (known && context->retained > 0), CUDA_ERROR_INVALID_CONTEXT,
          "the context is not alive");
  context_stack.push_back(context);
}

// Those of an H100.
int attribute_of(CUdevice_attribute attribute) {
  switch (attribute) {
#define ANSWER(name, value)        \
  case CU_DEVICE_ATTRIBUTE_##name: \
    return value;
    ANSWER(COMPUTE_CAPABILITY_MAJOR, setting("MAJOR", 9))
    ANSWER(MULTIPROCESSOR_COUNT, 132)
    ANSWER(WARP_SIZE, 32)
    ANSWER(MAX_THREADS_PER_BLOCK, kMostThreads)
    ANSWER(MAX_THREADS_PER_MULTIPROCESSOR, 2048)
    ANSWER(MAX_BLOCK_DIM_X, 1024)
    ANSWER(MAX_BLOCK_DIM_Y, 1024)
    ANSWER(MAX_BLOCK_DIM_Z, 64)
    ANSWER(MAX_GRID_DIM_X, INT32_MAX)
    ANSWER(MAX_GRID_DIM_Y, 65535)
    ANSWER(MAX_GRID_DIM_Z, 65535)
    ANSWER(MAX_SHARED_MEMORY_PER_BLOCK, kDefaultSharedBytes)
    ANSWER(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMostSharedBytes)
    ANSWER(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10)
    ANSWER(MEMORY_POOLS_SUPPORTED, !setting("BASIC", 0))
    ANSWER(CONCURRENT_MANAGED_ACCESS, !setting("BASIC", 0))
    default:
      return 0;
  }
}

const char* name_of(CUresult status) {
  switch (status) {
#define NAME(name) \
  case name:       \
    return #name;
    NAME(CUDA_SUCCESS)
    NAME(CUDA_ERROR_INVALID_VALUE)
    NAME(CUDA_ERROR_OUT_OF_MEMORY)
    NAME(CUDA_ERROR_NOT_INITIALIZED)
    NAME(CUDA_ERROR_NO_DEVICE)
    NAME(CUDA_ERROR_INVALID_DEVICE)
    NAME(CUDA_ERROR_INVALID_CONTEXT)
    NAME(CUDA_ERROR_NO_BINARY_FOR_GPU)
    NAME(CUDA_ERROR_INVALID_PTX)
    NAME(CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    NAME(CUDA_ERROR_INVALID_HANDLE)
    NAME(CUDA_ERROR_NOT_FOUND)
    NAME(CUDA_ERROR_NOT_READY)
    NAME(CUDA_ERROR_ILLEGAL_ADDRESS)
    NAME(CUDA_ERROR_MISALIGNED_ADDRESS)
    NAME(CUDA_ERROR_LAUNCH_FAILED)
    NAME(CUDA_ERROR_NOT_SUPPORTED)
    NAME(CUDA_ERROR_UNKNOWN)
    default:
      return nullptr;
  }
}

}  // namespace

CUctx_st* sim::healthy(CUctx_st* context) {
  if (context->fault != CUDA_SUCCESS) throw Failure{context->fault};
  return context;
}

CUctx_st* sim::current() {
  require(!context_stack.empty(), CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  return healthy(context_stack.back());
}

CUresult cuGetErrorName(CUresult status, const char** text) {
  if (setting("STUB", 0)) return CUDA_ERROR_STUB_LIBRARY;
  return (*text = name_of(status)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char** text) {
  const CUresult result = cuGetErrorName(status, text);
  if (result == CUDA_SUCCESS) *text = "simulated failure";
  return result;
}

// NVIDIA's Python bindings find every function this way.
CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t,
                          CUdriverProcAddressQueryResult* found) {
  void* self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const bool is_first_form = std::string(name) == "cuStreamGetCtx" && version < 12050;
  *function = is_first_form ? nullptr : dlsym(self, (std::string(name) + "_v2").c_str());
  if (!*function) *function = dlsym(self, name);
  // They refuse to start unless every function is there.
  if (!*function) *function = reinterpret_cast<void*>(+[] { return CUDA_ERROR_NOT_SUPPORTED; });
  if (found) *found = CU_GET_PROC_ADDRESS_SUCCESS;
  return CUDA_SUCCESS;
}

// NVRTC asks for the driver's private tables, to share its cache, and crashes if it cannot even ask.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuInit(unsigned flags) {
  ENTRY(kAny, {
    require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    if (device_count() == 0) throw Failure{CUDA_ERROR_NO_DEVICE};
    for (int device = 0; device < kDevices; ++device) state().contexts[device].device = device;
    state().green.green = true;
    state().initialized = true;
  });
}

CUresult cuDriverGetVersion(int* version) {
  ENTRY(kAny, { *version = setting("VERSION", CUDA_VERSION); });
}

CUresult cuDeviceGetCount(int* count) {
  ENTRY(kInitialized, { *count = device_count(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTRY(kInitialized, { *device = primary(ordinal)->device; });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  ENTRY(kInitialized, { snprintf(name, size, "Simulated GPU %d", primary(device)->device); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  ENTRY(kInitialized, {
    primary(device);
    *value = attribute_of(attribute);
  });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  ENTRY(kInitialized, { *can = primary(device) != primary(peer) && setting("PEERS", 0); });
}

CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx green) {
  ENTRY(kInitialized, { *context = reinterpret_cast<CUcontext>(green); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTRY(kInitialized, { ++(*context = primary(device))->retained; });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  ENTRY(kCleanup, {
    require(primary(device)->retained > 0, CUDA_ERROR_INVALID_CONTEXT, "it was not retained");
    --primary(device)->retained;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  ENTRY(kInitialized, { *context = context_stack.empty() ? nullptr : context_stack.back(); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTRY(kInitialized, {
    if (!context_stack.empty()) context_stack.pop_back();
    if (context) push(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  ENTRY(kInitialized, { push(context); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  ENTRY(kCleanup, {
    require(!context_stack.empty(), CUDA_ERROR_INVALID_CONTEXT, "there is no context to pop");
    if (context) *context = context_stack.back();
    context_stack.pop_back();
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  ENTRY(kInitialized, {
    // Asking is how a caller learns that there is no context, so this is no violation.
    if (context_stack.empty()) throw Failure{CUDA_ERROR_INVALID_CONTEXT};
    *device = context_stack.back()->device;
  });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  ENTRY(kInitialized, { *least = *greatest = 0; });
}

CUresult cuCtxSynchronize() {
  ENTRY(kInitialized, {
    if (current()->device == 0) wait_for_context(&state().green);
    wait_for_context(current());
  });
}
