// Running a kernel's own source on the host.
#pragma once

#include "state.h"

namespace sim {

struct Dimensions {
  unsigned x, y, z;
};

inline Dimensions threadIdx, blockIdx, blockDim, gridDim;

// Runs `kernel` once for each thread of each block.
void run_grid(Dimensions grid, Dimensions block, const std::function<void()>& kernel);

void __syncthreads();

// A kernel that was compiled for the host.
struct HostKernel {
  std::vector<size_t> parameter_sizes;
  // Copies the arguments, and gives what runs one thread with them.
  std::function<std::function<void()>(void** parameters)> bind;
  // A user's kernel reads its pointers as they are. The library's go through __ldg and __stwb.
  bool is_users;
  // What its __launch_bounds__ allow, and the size of its own __shared__ variables.
  int most_threads = kMostThreads, static_shared_bytes = 0;
};

// Null if there is none of that name.
const HostKernel* find_kernel(const std::string& name);

// Forgets which blocks the last launch touched.
void begin_launch(int device);

}  // namespace sim
