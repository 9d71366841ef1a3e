// Allocation and pointer attributes.
//
// Addresses come from a reserved range and are never reused. The host faults on those of device
// memory, whose bytes are kept elsewhere, and on those of anything that was freed.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "state.h"

using namespace sim;

struct CUmemPoolHandle_st {
  int device;
  unsigned peers = 0;
};

namespace {

constexpr size_t kRange = size_t(1) << 40;
constexpr size_t kPage = 64 << 10;

// Fresh memory holds this and not zeros, but for blocks too large to be worth the time.
constexpr int kGarbage = 0xcd;
constexpr size_t kMostGarbage = 64 << 20;

char* reserve(void* at, size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
  return static_cast<char*>(mmap(at, size, PROT_NONE, flags, -1, 0));
}

bool on_host(Kind kind) { return kind == Kind::kPinned || kind == Kind::kManaged; }

CUdeviceptr allocate(size_t size, Kind kind, int device) {
  static char* next = reserve(nullptr, kRange);
  require(size > 0, CUDA_ERROR_INVALID_VALUE, "the size is 0");
  size_t& used = state().contexts[device].used;
  if (size > state().capacity || (!on_host(kind) && used + size > state().capacity)) {
    throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  }
  const auto address = reinterpret_cast<CUdeviceptr>(next);
  char* bytes = on_host(kind) ? next : static_cast<char*>(malloc(size));
  if (on_host(kind))
    mprotect(bytes, size, PROT_READ | PROT_WRITE);
  else
    used += size;
  if (size <= kMostGarbage)
    memset(bytes, kGarbage, size);
  else
    madvise(bytes - reinterpret_cast<uintptr_t>(bytes) % 4096, size, MADV_HUGEPAGE);
  next += (size / kPage + 2) * kPage;
  state().blocks[address] = Block{address, size, kind, device, bytes, kind != Kind::kPooled};
  return address;
}

// Marks a block as freed, as far as later calls can tell.
Block& claim(CUdeviceptr address, std::initializer_list<Kind> kinds) {
  Block* block = find_block(address);
  require(block && block->address == address && !block->freed, CUDA_ERROR_INVALID_VALUE,
          "the memory is not allocated, or was freed already");
  bool fits = false;
  for (Kind kind : kinds) fits |= block->kind == kind;
  require(fits, CUDA_ERROR_INVALID_VALUE, "this function does not free that kind of memory");
  block->freed = true;
  return *block;
}

// No stream is waited for first: the documentation does not promise that. A real driver does wait
// for the whole device in cuMemFree and cuMemFreeHost, so tests count those calls.
void destroy(Block block) {
  if (on_host(block.kind)) {
    reserve(block.bytes, block.size);
  } else {
    free(block.bytes);
    state().contexts[block.device].used -= block.size;
  }
  state().blocks.erase(block.address);
}

void read_attribute(CUpointer_attribute attribute, void* out, CUdeviceptr address) {
  const Block* block = find_block(address);
  require(!block || !block->freed, CUDA_ERROR_INVALID_VALUE, "the memory was freed");
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *static_cast<unsigned*>(out) = !block                         ? 0
                                     : block->kind == Kind::kPinned ? CU_MEMORYTYPE_HOST
                                                                    : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      *static_cast<unsigned*>(out) = block && block->kind == Kind::kManaged;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *static_cast<int*>(out) = block ? block->device : CU_DEVICE_INVALID;
      break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      *static_cast<CUdeviceptr*>(out) = block && on_host(block->kind) ? address : 0;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      *static_cast<CUdeviceptr*>(out) = block ? block->address : 0;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      *static_cast<size_t*>(out) = block ? block->size : 0;
      break;
    default:
      throw Failure{CUDA_ERROR_NOT_SUPPORTED};
  }
}

}  // namespace

Block* sim::find_block(CUdeviceptr address) {
  auto found = state().blocks.upper_bound(address);
  if (found == state().blocks.begin()) return nullptr;
  Block& block = (--found)->second;
  return address - block.address < block.size ? &block : nullptr;
}

Block& sim::accessible(CUdeviceptr address, size_t size, int device) {
  const CUresult status = CUDA_ERROR_ILLEGAL_ADDRESS;
  Block* block = find_block(address);
  require(block, status, "work touched memory that is freed or was never allocated");
  require(block->usable, status, "work touched pool memory before its allocation was reached");
  require(size <= block->address + block->size - address, status, "work ran past an allocation");
  require(on_host(block->kind) || block->device == device || block->peers >> device & 1, status,
          "work touched another device");
  return *block;
}

void sim::expose(const Block& block, bool exposed) {
  if (on_host(block.kind)) return;
  char* at = reinterpret_cast<char*>(block.address);
  if (exposed) {
    mprotect(at, block.size, PROT_READ | PROT_WRITE);
    memcpy(at, block.bytes, block.size);
  } else {
    memcpy(block.bytes, at, block.size);
    reserve(at, block.size);
  }
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  ENTRY(kInitialized, { *free = (*total = state().capacity) - current()->used; });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  ENTRY(kInitialized, { *address = allocate(size, Kind::kDevice, current()->device); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  ENTRY(kInitialized, {
    require(flags == CU_MEM_ATTACH_GLOBAL, CUDA_ERROR_INVALID_VALUE,
            "not every stream could use it");
    *address = allocate(size, Kind::kManaged, current()->device);
  });
}

CUresult cuMemHostAlloc(void** address, size_t size, unsigned flags) {
  ENTRY(kInitialized, {
    require(flags & CU_MEMHOSTALLOC_PORTABLE, CUDA_ERROR_INVALID_VALUE,
            "only one context could use it");
    *address = reinterpret_cast<void*>(allocate(size, Kind::kPinned, current()->device));
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTRY(kCleanup, { destroy(claim(address, {Kind::kDevice, Kind::kPooled, Kind::kManaged})); });
}

CUresult cuMemFreeHost(void* address) {
  ENTRY(kCleanup, { destroy(claim(reinterpret_cast<CUdeviceptr>(address), {Kind::kPinned})); });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  ENTRY(kInitialized, {
    require(!setting("BASIC", 0), CUDA_ERROR_NOT_SUPPORTED, "the device has no pools");
    const CUmemLocation location = properties->location;
    require(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                location.type == CU_MEM_LOCATION_TYPE_DEVICE && unsigned(location.id) < kDevices,
            CUDA_ERROR_INVALID_VALUE, "bad properties");
    *pool = new CUmemPoolHandle_st{location.id};
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  ENTRY(kCleanup, { delete pool; });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute, void* value) {
  ENTRY(kInitialized, { require(pool && value, CUDA_ERROR_INVALID_VALUE, "a null argument"); });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* access, size_t count) {
  ENTRY(kInitialized, {
    require(setting("PEERS", 0), CUDA_ERROR_INVALID_DEVICE, "the devices are no peers");
    require(count == 1 && access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            CUDA_ERROR_INVALID_VALUE, "bad access");
    pool->peers |= 1 << access->location.id;
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t) {
  ENTRY(kInitialized, { require(pool, CUDA_ERROR_INVALID_VALUE, "a null pool"); });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* out, size_t size, CUmemoryPool pool, CUstream on) {
  ENTRY(kInitialized, {
    Stream& stream = stream_of(on);
    const CUdeviceptr address = *out = allocate(size, Kind::kPooled, pool->device);
    find_block(address)->peers = pool->peers;
    enqueue(stream, [address] {
      Block* block = find_block(address);
      require(block, CUDA_ERROR_ILLEGAL_ADDRESS,
              "memory was freed before its allocation was reached");
      block->usable = true;
    });
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream on) {
  ENTRY(kInitialized, {
    Stream& stream = stream_of(on);
    const Block block = claim(address, {Kind::kPooled});
    enqueue(stream, [block] { destroy(block); });
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** out,
                                CUdeviceptr address) {
  ENTRY(kInitialized, {
    for (unsigned index = 0; index < count; ++index) {
      read_attribute(attributes[index], out[index], address);
    }
  });
}

CUresult cuPointerGetAttribute(void* out, CUpointer_attribute attribute, CUdeviceptr address) {
  ENTRY(kInitialized, {
    if (!find_block(address)) throw Failure{CUDA_ERROR_INVALID_VALUE};
    read_attribute(attribute, out, address);
  });
}
