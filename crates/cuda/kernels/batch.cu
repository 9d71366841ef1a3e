// Rows picked by index, and many dense runs, within one device. The structs mirror
// src/kernel/take.rs and runs.rs, which explain them.

#include "loops.cuh"

struct TakeArguments {
  Arguments walk;
  u64 indices;
  i64 rows, row_step;
};

// Each loop's `last` is its stride among the indices.
template <typename Word>
__device__ __forceinline__ void take(const TakeArguments& arguments) {
#pragma unroll 1
  for (u64 index = first_index(); index < arguments.walk.count; index += index_step()) {
    u64 dst = arguments.walk.dst, src = arguments.walk.src, entry = arguments.indices;
    for_digits(arguments.walk, index, [&](int position, u64 digit) {
      const Loop& loop = arguments.walk.loops[position];
      dst += digit * loop.dst;
      src += digit * loop.src;
      entry += digit * loop.last;
    });
    const i64 row = load<i64>(entry);
    store(dst, load<Word>(src + (row < 0 ? row + arguments.rows : row) * arguments.row_step));
  }
}

struct CheckArguments {
  u64 indices, count, result;
  i64 lowest, end;
};

// Lowers the word at `result` to the position of the first index that is out of range.
ENTRY_POINT check_indices(const CheckArguments arguments) {
  for (u64 position = first_index(); position < arguments.count; position += index_step()) {
    const i64 index = load<i64>(arguments.indices + 8 * position);
    if (index < arguments.lowest || index >= arguments.end) {
      atomicMin(reinterpret_cast<u64*>(arguments.result), position);
      return;
    }
  }
}

struct RunArguments {
  struct {
    u64 dst, src, size;
  } runs[160];
};

// Each row of the grid copies one run.
template <typename Word>
__device__ __forceinline__ void runs(const RunArguments& arguments) {
  const auto run = arguments.runs[blockIdx.y];
  for (u64 at = first_index() * sizeof(Word); at < run.size; at += index_step() * sizeof(Word)) {
    store(run.dst + at, load<Word>(run.src + at));
  }
}

#define BATCH_KERNELS(bytes, Word)                                                   \
  ENTRY_POINT take_##bytes(const TakeArguments arguments) { take<Word>(arguments); } \
  ENTRY_POINT runs_##bytes(const RunArguments arguments) { runs<Word>(arguments); }

BATCH_KERNELS(1, u8)
BATCH_KERNELS(2, u16)
BATCH_KERNELS(4, u32)
BATCH_KERNELS(8, u64)
BATCH_KERNELS(16, uint4)
