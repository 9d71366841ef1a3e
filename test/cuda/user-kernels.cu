// The kernels that tests launch. NVRTC compiles them, and so does the simulated driver, for the host.
#include <strided/view.h>

extern "C" __global__ void scale(strided::View<float, 2> x, float by) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < x.size()) x(i / x.shape[1], i % x.shape[1]) *= by;
}

extern "C" __global__ void add(strided::View<unsigned, 1> sum, const unsigned* dense,
                               strided::View<const unsigned, 1> any) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < sum.size()) sum(i) = dense[i] + any(i);
}

template <typename T>
__global__ void fill(strided::View<T, 1> x, T value) {
  if (threadIdx.x < x.size()) x[threadIdx.x] = value;
}

struct alignas(16) Complex {
  double re, im;
};

extern "C" __global__ void store_scalars(double* out, bool a, signed char b, unsigned short c, int d,
                                         float e, double f, long long* wide, long long g,
                                         unsigned long long h, unsigned short half, Complex z) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = half;
  out[7] = z.re, out[8] = z.im;
  wide[0] = g, wide[1] = h;
}

// Each thread of a grid of three dimensions marks its own element.
extern "C" __global__ void count_threads(strided::View<int, 3> x) {
  x(blockIdx.z * blockDim.z + threadIdx.z, blockIdx.y * blockDim.y + threadIdx.y,
    blockIdx.x * blockDim.x + threadIdx.x) += 1;
}

extern __shared__ int shared_words[];

extern "C" __global__ void reverse_in_shared(int* x, int first) {
  shared_words[first + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = shared_words[first + blockDim.x - 1 - threadIdx.x];
}

__shared__ int own_words[1024];

// It leaves less shared memory, and allows fewer threads, than the device has. The driver's table says so too.
extern "C" __global__ void __launch_bounds__(96) reverse_in_both(int* x, int first) {
  shared_words[first + threadIdx.x] = x[threadIdx.x];
  own_words[1023 - threadIdx.x] = 10 * x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = shared_words[first + blockDim.x - 1 - threadIdx.x] + own_words[1024 - blockDim.x + threadIdx.x];
}

extern "C" __global__ void read_at(strided::View<int, 0> out, strided::View<const int, 3> x,
                                   long long position) {
  out() = x[position];
}

// The benchmark launches a kernel of this name.
extern "C" __global__ void copy_first(float* to, const float* from) { *to = *from; }

extern "C" __global__ void nothing() {}
