// Strided copies within one device.

#include "loops.cuh"

constexpr int kGatherSteps = 4;

// Finds the offsets of this thread's indices, `first + step * kThreads`, under a list of loops.
template <typename Index, int kSteps>
__device__ __forceinline__ void locate(const Arguments& arguments, int begin, int end, Index first,
                                       Index (&dst)[kSteps], Index (&src)[kSteps]) {
  Index index[kSteps];
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    index[step] = first + step * kThreads;
    dst[step] = src[step] = 0;
  }
#pragma unroll 1
  for (int position = begin; position < end; ++position) {
    const Loop& loop = arguments.loops[position];
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const Index digit = take_digit(loop, index[step]);
      dst[step] += digit * Index(loop.dst);
      src[step] += digit * Index(loop.src);
    }
  }
}

template <typename Word>
__device__ __forceinline__ Word join(const Word (&w)[1]) {
  return w[0];
}
__device__ __forceinline__ uchar4 join(const u8 (&w)[4]) { return {w[0], w[1], w[2], w[3]}; }
__device__ __forceinline__ ushort4 join(const u16 (&w)[4]) { return {w[0], w[1], w[2], w[3]}; }
__device__ __forceinline__ uint4 join(const u32 (&w)[4]) { return {w[0], w[1], w[2], w[3]}; }

// Neighbouring threads write neighbouring groups. Each issues all its loads before its first store,
// so that they are in flight together.
template <typename Word, int kGroup, typename Index>
__device__ __forceinline__ void gather(const Arguments& arguments) {
  constexpr u64 kPerBlock = kThreads * kGatherSteps;
  const Index count = Index(arguments.count);
#pragma unroll 1
  for (u64 start = blockIdx.x * kPerBlock; start < arguments.count;
       start += gridDim.x * kPerBlock) {
    const Index first = Index(start) + threadIdx.x;
    Index dst[kGatherSteps], src[kGatherSteps];
    locate(arguments, 0, arguments.outer_loops, first, dst, src);
    Word words[kGatherSteps][kGroup] = {};
#pragma unroll
    for (int step = 0; step < kGatherSteps; ++step) {
      if (first + step * kThreads >= count) continue;
#pragma unroll
      for (int part = 0; part < kGroup; ++part) {
        const Index offset = src[step] + part * Index(arguments.src_step);
        words[step][part] = load<Word>(at(arguments.src, offset));
      }
    }
#pragma unroll
    for (int step = 0; step < kGatherSteps; ++step) {
      if (first + step * kThreads < count) store(at(arguments.dst, dst[step]), join(words[step]));
    }
  }
}

// Transposes a square cell, each of whose rows is one word.
template <typename Word>
__device__ __forceinline__ void transpose(Word (&)[1]) {}

__device__ __forceinline__ void transpose(u32 (&rows)[2]) {
  const u32 first = __byte_perm(rows[0], rows[1], 0x5410);
  rows[1] = __byte_perm(rows[0], rows[1], 0x7632);
  rows[0] = first;
}

__device__ __forceinline__ void transpose(u32 (&rows)[4]) {
  const u32 a = __byte_perm(rows[0], rows[1], 0x5140), b = __byte_perm(rows[0], rows[1], 0x7362);
  const u32 c = __byte_perm(rows[2], rows[3], 0x5140), d = __byte_perm(rows[2], rows[3], 0x7362);
  rows[0] = __byte_perm(a, c, 0x5410);
  rows[1] = __byte_perm(a, c, 0x7632);
  rows[2] = __byte_perm(b, d, 0x5410);
  rows[3] = __byte_perm(b, d, 0x7632);
}

// Skews the slots, so that those a power of two apart fall in different banks of shared memory.
__device__ constexpr u32 skewed(u32 slot) { return slot + (slot >> 5) + (slot >> 10); }

template <typename Index>
__device__ __forceinline__ void locate_tile(const Arguments& arguments, Index index, u64& dst,
                                            u64& src) {
  Index to = 0, from = 0;
#pragma unroll 1
  for (int position = 0; position < arguments.outer_loops; ++position) {
    const Loop& loop = arguments.loops[position];
    Index start = take_digit(loop, index) * loop.step;
    if (start > Index(loop.last)) start = Index(loop.last);
    to += start * Index(loop.dst);
    from += start * Index(loop.src);
  }
  dst = at(arguments.dst, to);
  src = at(arguments.src, from);
}

// All tiles have one shape, so a thread finds its cells once. It then loads each tile while the one
// before is being stored, which keeps loads in flight across the barriers.
template <typename Word, int kRows, typename Index>
__device__ __forceinline__ void tile(const Arguments& arguments) {
  constexpr int kTileSteps = sizeof(Word) * kRows <= 4 ? 8 : 4;
  __shared__ Word slots[kRows][skewed(kThreads * kTileSteps)];

  const int loading = arguments.outer_loops, storing = loading + arguments.tile_loops;
  Index src[kTileSteps], dst[kTileSteps], slot_in[kTileSteps], slot_out[kTileSteps];
  locate(arguments, loading, storing, Index(threadIdx.x), slot_in, src);
  locate(arguments, storing, storing + arguments.tile_loops, Index(threadIdx.x), dst, slot_out);
  const auto has_cell = [&](int step) { return threadIdx.x + step * kThreads < arguments.cells; };

  Word cells[kTileSteps][kRows] = {};
  u64 next_dst = 0;
  const auto fetch = [&](u64 index) {
    u64 from;
    locate_tile(arguments, Index(index), next_dst, from);
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step) {
      if (!has_cell(step)) continue;
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        cells[step][row] = load<Word>(at(from + row * arguments.src_step, src[step]));
      }
    }
  };

  fetch(blockIdx.x);
#pragma unroll 1
  for (u64 index = blockIdx.x; index < arguments.count;) {
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step) {
      transpose(cells[step]);
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        slots[row][skewed(threadIdx.x + step * kThreads)] = cells[step][row];
      }
    }
    __syncthreads();
    const u64 to = next_dst;
    index += gridDim.x;
    if (index < arguments.count) fetch(index);
#pragma unroll
    for (int step = 0; step < kTileSteps; ++step) {
      if (!has_cell(step)) continue;
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const Word word = slots[row][skewed(u32(slot_out[step]))];
        store(at(to + row * arguments.dst_step, dst[step]), word);
      }
    }
    __syncthreads();
  }
}

// The blocks that must fit on a multiprocessor, which caps a kernel's registers short of spilling.
__device__ constexpr int gather_blocks(int) { return 4; }
__device__ constexpr int tile_blocks(int bits) { return bits == 32 ? 3 : 2; }

// Entry points are named FAMILY_BYTESxGROUP_BITS, after the size of an element and of an offset.
#define KERNEL(family, bytes, group, bits, Word)                                \
  extern "C" __global__ void __launch_bounds__(kThreads, family##_blocks(bits)) \
      family##_##bytes##x##group##_##bits(const Arguments arguments) {          \
    family<Word, group, u##bits>(arguments);                                    \
  }
#define KERNELS(family, bytes, group, Word) \
  KERNEL(family, bytes, group, 32, Word) KERNEL(family, bytes, group, 64, Word)

KERNELS(gather, 1, 1, u8)
KERNELS(gather, 2, 1, u16)
KERNELS(gather, 4, 1, u32)
KERNELS(gather, 8, 1, u64)
KERNELS(gather, 16, 1, uint4)
KERNELS(gather, 1, 4, u8)
KERNELS(gather, 2, 4, u16)
KERNELS(gather, 4, 4, u32)
KERNELS(tile, 1, 1, u8)
KERNELS(tile, 2, 1, u16)
KERNELS(tile, 4, 1, u32)
KERNELS(tile, 8, 1, u64)
KERNELS(tile, 16, 1, uint4)
KERNELS(tile, 1, 4, u32)
KERNELS(tile, 2, 2, u32)
