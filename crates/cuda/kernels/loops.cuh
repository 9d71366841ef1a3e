// What the kernels share. src/kernel/ plans each launch; the bounds are checked by then.
//
// After any change in this folder, run `node scripts/cuda/ptx.mjs` to rebuild the PTX. The simulated
// driver compiles these files for the host too, and checks each access that __ldg and __stwb make.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

constexpr int kThreads = 256;

// One digit of a mixed-radix index. Both structs mirror src/kernel/arguments.rs, which explains
// them.
struct Loop {
  u64 extent, magic;
  i64 dst, src;
  u64 last;
  u32 step, shift;
};

struct Arguments {
  u64 dst, src, count;
  i64 dst_step, src_step;
  u32 cells;
  u16 outer_loops, tile_loops;
  Loop loops[64];
};

static_assert(sizeof(Arguments) == 3120, "the host passes this many bytes");

__device__ __forceinline__ u32 high_half(u32 a, u32 b) { return __umulhi(a, b); }
__device__ __forceinline__ u64 high_half(u64 a, u64 b) { return __umul64hi(a, b); }

// Offsets wrap as unsigned numbers while they are summed, and are signed once they are used.
__device__ __forceinline__ u64 at(u64 base, u32 offset) { return base + i64(int(offset)); }
__device__ __forceinline__ u64 at(u64 base, u64 offset) { return base + offset; }

template <typename Word>
__device__ __forceinline__ Word load(u64 address) {
  return __ldg(reinterpret_cast<const Word*>(address));
}

template <typename Word>
__device__ __forceinline__ void store(u64 address, Word word) {
  __stwb(reinterpret_cast<Word*>(address), word);
}

// Removes the lowest digit of `index`, and returns it.
template <typename Index>
__device__ __forceinline__ Index take_digit(const Loop& loop, Index& index) {
  const Index rest = (high_half(index, Index(loop.magic)) + index) >> loop.shift;
  const Index digit = index - rest * Index(loop.extent);
  index = rest;
  return digit;
}

// Calls `visit(position, digit)` for each of the outer loops. The last needs no division.
template <typename Visit>
__device__ __forceinline__ void for_digits(const Arguments& arguments, u64 index, Visit visit) {
  const int last = arguments.outer_loops - 1;
#pragma unroll 1
  for (int position = 0; position <= last; ++position) {
    visit(position, position == last ? index : take_digit(arguments.loops[position], index));
  }
}

// This thread's place in the grid, and the number of threads there.
__device__ __forceinline__ u64 first_index() { return u64(blockIdx.x) * kThreads + threadIdx.x; }
__device__ __forceinline__ u64 index_step() { return u64(gridDim.x) * kThreads; }

// Four blocks must fit on a multiprocessor.
#define ENTRY_POINT extern "C" __global__ void __launch_bounds__(kThreads, 4)
