// Copies and fills. Each is checked when it runs, since that is when its memory must be alive.
#include <cstring>

#include "state.h"

using namespace sim;

namespace {

char* bytes_at(CUdeviceptr address, size_t size, int device) {
  const Block& block = accessible(address, size, device);
  return block.bytes + (address - block.address);
}

// `total` names the count of bytes that tests read.
void copy(const char* total, CUdeviceptr dst, int dst_device, CUdeviceptr src, int src_device,
          size_t size, CUstream on) {
  Stream& stream = current_stream(on);
  require(dst + size <= src || src + size <= dst, CUDA_ERROR_INVALID_VALUE, "the sides overlap");
  counts()[total] += size;
  enqueue(stream,
          [=] { memcpy(bytes_at(dst, size, dst_device), bytes_at(src, size, src_device), size); });
}

// A real driver takes pageable memory too, but then stalls the caller and the stream.
CUdeviceptr pinned(const void* pointer) {
  const auto address = reinterpret_cast<CUdeviceptr>(pointer);
  const Block* block = find_block(address);
  require(block && block->kind == Kind::kPinned, CUDA_ERROR_INVALID_VALUE,
          "the host side is not pinned");
  return address;
}

template <typename Word>
void fill(CUdeviceptr dst, Word word, size_t count, CUstream on) {
  Stream& stream = current_stream(on);
  require(dst % sizeof(Word) == 0, CUDA_ERROR_INVALID_VALUE, "the address is misaligned");
  enqueue(stream, [=, device = stream.context->device] {
    std::fill_n(reinterpret_cast<Word*>(bytes_at(dst, count * sizeof(Word), device)), count, word);
  });
}

int here() { return current()->device; }

}  // namespace

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void* src, size_t size, CUstream on) {
  ENTRY(kInitialized, { copy("bytesUp", dst, here(), pinned(src), here(), size, on); });
}

CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t size, CUstream on) {
  ENTRY(kInitialized, { copy("bytesDown", pinned(dst), here(), src, here(), size, on); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream on) {
  ENTRY(kInitialized, { copy("bytesWithin", dst, here(), src, here(), size, on); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from,
                           size_t size, CUstream on) {
  ENTRY(kInitialized, { copy("bytesAcross", dst, to->device, src, from->device, size, on); });
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char word, size_t count, CUstream on) {
  ENTRY(kInitialized, { fill(dst, word, count, on); });
}

CUresult cuMemsetD16Async(CUdeviceptr dst, unsigned short word, size_t count, CUstream on) {
  ENTRY(kInitialized, { fill(dst, word, count, on); });
}

CUresult cuMemsetD32Async(CUdeviceptr dst, unsigned word, size_t count, CUstream on) {
  ENTRY(kInitialized, { fill(dst, word, count, on); });
}
