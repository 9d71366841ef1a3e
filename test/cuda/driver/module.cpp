// Modules and launches. No image is run: a kernel that it holds is looked up by name in kernels.cpp.
#include <elf.h>

#include <cstring>
#include <set>

#include "grid.h"

using namespace sim;

struct CUmod_st {
  CUctx_st* context;
  std::string image;
  bool loaded = true;
};

struct CUfunc_st {
  CUmod_st* module;
  std::string name;
  const HostKernel* kernel;
  int most_shared_bytes = kDefaultSharedBytes - kernel->static_shared_bytes;
};

namespace {

std::string read_cubin(const char* bytes) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(bytes);
  const unsigned architecture = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
  if (architecture != 90) throw Failure{CUDA_ERROR_NO_BINARY_FOR_GPU};
  ++counts()["cubins"];
  return {bytes, header.e_shoff + header.e_shnum * header.e_shentsize};
}

std::string read_ptx(const char* text) {
  const char *version = strstr(text, ".version "), *target = strstr(text, ".target sm_");
  int major, minor;
  if (!version || !target || sscanf(version, ".version %d.%d", &major, &minor) != 2 ||
      atoi(target + strlen(".target sm_")) > 90) {
    throw Failure{CUDA_ERROR_INVALID_PTX};
  }
  // PTX 8.0 came with CUDA 12.0, and 9.0 with 13.0.
  if ((major + 4) * 1000 + minor * 10 > setting("VERSION", CUDA_VERSION)) {
    throw Failure{CUDA_ERROR_UNSUPPORTED_PTX_VERSION};
  }
  return text;
}

CUmodule load_module(const void* image) {
  const char* bytes = static_cast<const char*>(image);
  return new CUmod_st{current(), strncmp(bytes, ELFMAG, SELFMAG) ? read_ptx(bytes) : read_cubin(bytes)};
}

// The blocks that any word of the arguments points into.
std::set<CUdeviceptr> blocks_named(const HostKernel& kernel, void** parameters) {
  std::set<CUdeviceptr> addresses;
  for (size_t index = 0; index < kernel.parameter_sizes.size(); ++index) {
    if (kernel.parameter_sizes[index] < sizeof(CUdeviceptr)) continue;
    const Block* block = find_block(*static_cast<CUdeviceptr*>(parameters[index]));
    if (block) addresses.insert(block->address);
  }
  return addresses;
}

// Each block must be alive, and within the device's reach, when the kernel runs.
void run_exposing(const std::set<CUdeviceptr>& addresses, int device, const std::function<void()>& run) {
  struct Exposed : std::vector<Block> {
    ~Exposed() {
      for (const Block& block : *this) expose(block, false);
    }
  } exposed;
  for (CUdeviceptr address : addresses) expose(exposed.emplace_back(accessible(address, 1, device)), true);
  run();
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTRY(kInitialized, {
    *module = load_module(image);
    require((*module)->image.find("\n.version 8.0") != std::string::npos, CUDA_ERROR_INVALID_PTX,
            "the library's own PTX is not for CUDA 12.0");
  });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned, CUjit_option*, void**) {
  ENTRY(kInitialized, {
    *module = load_module(image);
    ++state().user_modules;
  });
}

CUresult cuModuleUnload(CUmodule module) {
  ENTRY(kCleanup, {
    require(std::exchange(module->loaded, false), CUDA_ERROR_INVALID_HANDLE, "it is not loaded");
    --state().user_modules;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTRY(kInitialized, {
    const auto holds = [&](const std::string& text) { return module->image.find(text) != text.npos; };
    const std::string symbol = name;
    const HostKernel* kernel = find_kernel(symbol);
    require(kernel && (holds(".entry " + symbol + "(") || holds(".text." + symbol + '\0')),
            CUDA_ERROR_NOT_FOUND, "there is no such kernel");
    require(module->context == current(), CUDA_ERROR_INVALID_HANDLE, "the module's context differs");
    *function = new CUfunc_st{module, symbol, kernel};
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  ENTRY(kInitialized, {
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK           ? function->kernel->most_threads
             : attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES             ? function->kernel->static_shared_bytes
             : attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? function->most_shared_bytes
                                                                            : 0;
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTRY(kInitialized, {
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                value <= kMostSharedBytes - function->kernel->static_shared_bytes,
            CUDA_ERROR_INVALID_VALUE, "bad attribute");
    function->most_shared_bytes = value;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned depth, unsigned shared, CUstream on,
                        void** parameters, void** extra) {
  ENTRY(kInitialized, {
    Stream& stream = current_stream(on);
    const CUmod_st* module = function->module;
    const HostKernel& kernel = *function->kernel;
    require(module->context == current(), CUDA_ERROR_INVALID_HANDLE, "the kernel's context differs");
    const unsigned threads = width * height * depth;
    require(x - 1 < INT32_MAX && y - 1 < 65535 && z - 1 < 65535 && threads - 1 < unsigned(kernel.most_threads) &&
                depth <= 64 && shared <= unsigned(function->most_shared_bytes) && !extra &&
                (kernel.is_users || (width == 256 && threads == width)),
            CUDA_ERROR_INVALID_VALUE, "the launch has the wrong shape");
    const auto blocks = kernel.is_users ? blocks_named(kernel, parameters) : std::set<CUdeviceptr>();
    ++counts()[function->name];
    enqueue(stream, [=, thread = kernel.bind(parameters)] {
      require(module->loaded, CUDA_ERROR_LAUNCH_FAILED, "the module was unloaded under its kernel");
      begin_launch(module->context->device);
      run_exposing(blocks, module->context->device, [&] { run_grid({x, y, z}, {width, height, depth}, thread); });
    });
  });
}
