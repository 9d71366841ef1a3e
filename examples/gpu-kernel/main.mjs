// Runs a kernel, compiled and launched from JavaScript, on a transposed PyTorch tensor in place:
// `node examples/gpu-kernel/main.mjs`. It needs PyTorch and NVRTC in the Python that Strided finds.
// With no GPU it only compiles.
import { isAvailable, Program, startPython } from 'strided';

const py = startPython();
const torch = py.import('torch');
const onGpu = isAvailable() && torch.cuda.is_available();

const program = new Program(`
  #include <strided/view.h>

  extern "C" __global__ void scale_rows(strided::View<float, 2> x, const float* factors) {
    long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= x.size()) return;
    long long row = i / x.shape[1];
    x(row, i % x.shape[1]) *= factors[row];
  }`);
const code = program.compile(onGpu ? {} : { arch: 'sm_90' });
const scaleRows = code.getKernel('scale_rows', ['view<float32, 2>', 'const float32*']);
console.log(`Compiled ${scaleRows.name} for ${/\.target (\w+)/.exec(code.ptx)[1]}.`);

if (onGpu) {
  const cuda = py.kwargs({ device: 'cuda' });
  const [matrix, factors] = [torch.rand(300, 200, cuda), torch.rand(200, cuda)];
  const expected = matrix.mul(factors);

  // On PyTorch's own stream, whatever PyTorch does next comes after the kernel.
  const stream = torch.cuda.current_stream().cuda_stream;
  scaleRows.launch(
    { grid: Math.ceil(matrix.numel() / 256), block: 256, stream },
    matrix.T,
    factors,
  );
  console.log(`Scaled the columns in place; equals PyTorch's own: ${matrix.equal(expected)}`);
} else {
  console.log('There is no GPU, so the kernel was not launched.');
}
