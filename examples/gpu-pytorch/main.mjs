// Takes images from PyTorch, crops them and moves the channels first on the GPU, and hands them back
// without touching the host: `node examples/gpu-pytorch/main.mjs`. It needs PyTorch in the Python
// that Strided finds, and with no GPU it does the same on the CPU.
import { Device, isAvailable, StridedMemoryView, startPython } from 'strided';

const py = startPython();
const torch = py.import('torch');
const onGpu = isAvailable() && torch.cuda.is_available();

const images = torch.rand(8, 256, 256, 3, py.kwargs({ device: onGpu ? 'cuda' : 'cpu' }));

// This stream waits for PyTorch's, and the copy is only queued on it.
const stream = onGpu ? new Device(0).createStream() : null;
const view = StridedMemoryView.from(images, { stream });
const planes = view.sliced(':, 16:240, 16:240').permuted([0, 3, 1, 2]).copy();

// PyTorch's stream now waits for that one. The tensor holds its own reference to the memory.
const batch = torch.from_dlpack(planes);
const isShared = BigInt(batch.data_ptr()) === planes.ptr;
planes.close();
view.close();
stream?.close();

const expected = py.eval('images[:, 16:240, 16:240].permute(0, 3, 1, 2)', { images });
console.log(`${py.toJs(batch.shape).join(' x ')} on ${batch.device.type}`);
console.log(`shares Strided's memory: ${isShared}; equals PyTorch's own: ${batch.equal(expected)}`);
