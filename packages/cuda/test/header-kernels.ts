/** For each of CUDA's libraries: a kernel that uses it, and an instruction that it must compile to. */
export const HEADER_KERNELS = [
  [
    'cuda_fp16.h',
    `#include <cuda_fp16.h>
    #include <cuda_bf16.h>
    extern "C" __global__ void k(__half* x, __nv_bfloat16* y) { *x = __float2half(*y) * *x; }`,
    /mul\.f16/,
  ],
  [
    'mma.h',
    `#include <mma.h>
    using namespace nvcuda::wmma;
    extern "C" __global__ void k(const half* a, const half* b, float* c) {
      fragment<matrix_a, 16, 16, 16, half, row_major> left;
      fragment<matrix_b, 16, 16, 16, half, col_major> right;
      fragment<accumulator, 16, 16, 16, float> sum;
      fill_fragment(sum, 0.0f);
      load_matrix_sync(left, a, 16);
      load_matrix_sync(right, b, 16);
      mma_sync(sum, left, right, sum);
      store_matrix_sync(c, sum, 16, mem_row_major);
    }`,
    /wmma\.mma\.sync/,
  ],
  [
    'cooperative groups',
    `#include <cooperative_groups.h>
    #include <cooperative_groups/reduce.h>
    namespace cg = cooperative_groups;
    extern "C" __global__ void k(int* x) {
      auto warp = cg::tiled_partition<32>(cg::this_thread_block());
      x[threadIdx.x] = cg::reduce(warp, x[threadIdx.x], cg::plus<int>());
    }`,
    /redux\.sync\.add/,
  ],
  [
    'libcu++',
    `#include <cuda/atomic>
    #include <cuda/std/limits>
    extern "C" __global__ void k(int* x) {
      cuda::atomic_ref<int, cuda::thread_scope_device>(*x).fetch_add(cuda::std::numeric_limits<short>::max());
    }`,
    /32767.*atom\.add/s,
  ],
  [
    'CUB',
    `#include <cub/block/block_reduce.cuh>
    #include <strided/view.h>
    extern "C" __global__ void k(strided::View<const float, 1> x, float* sum) {
      using Reduce = cub::BlockReduce<float, 128>;
      __shared__ Reduce::TempStorage storage;
      float total = Reduce(storage).Sum(x(threadIdx.x));
      if (threadIdx.x == 0) *sum = total;
    }`,
    /shfl\.sync\.down/,
  ],
];
