// strided::View<T, N>: a strided array as the argument of a CUDA kernel. Apache-2.0.
//
// Strided fills one in for each 'view<T, N>' or 'const view<T, N>' in a kernel's signature. Its layout
// is stable. It needs no other header. Define STRIDED_CHECK_BOUNDS to trap on an index out of range.
#ifndef STRIDED_VIEW_H
#define STRIDED_VIEW_H

namespace strided {

// For an array that the kernel only reads, T may be const.
template <typename T, int N>
struct View {
  // Element zero, which need not have the lowest address. Null if there are no elements.
  T* data;
  long long shape[N > 0 ? N : 1];
  // In elements. They may be negative, or zero along an axis that is broadcast.
  long long strides[N > 0 ? N : 1];

  // The number of elements.
  __device__ long long size() const {
    long long count = 1;
    for (int axis = 0; axis < N; ++axis) count *= shape[axis];
    return count;
  }

  // The element with one index for each axis.
  template <typename... Indices>
  __device__ T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == N, "a View takes one index for each axis");
    const long long list[] = {static_cast<long long>(indices)..., 0};
    long long offset = 0;
    for (int axis = 0; axis < N; ++axis) {
      check(list[axis], shape[axis]);
      offset += list[axis] * strides[axis];
    }
    return data[offset];
  }

  // The element at this position in C order, from 0 to size() - 1.
  __device__ T& operator[](long long position) const {
    check(position, size());
    long long offset = 0;
    for (int axis = N - 1; axis > 0; --axis) {
      offset += position % shape[axis] * strides[axis];
      position /= shape[axis];
    }
    return data[offset + position * strides[0]];
  }

 private:
#ifdef STRIDED_CHECK_BOUNDS
  __device__ static void check(long long index, long long extent) {
    if (index < 0 || index >= extent) __trap();
  }
#else
  __device__ static void check(long long, long long) {}
#endif
};

}  // namespace strided

#endif
