/** The large copies, by NumPy, PyTorch and OpenCV. Each statement leaves its result in `out`. */

import { isPermutation } from '../lib/cases.mjs';
import { Scope } from '../lib/python.mjs';

// NumPy derives the source by itself, so its result also checks Strided's slicing.
const NUMPY_SETUP = `
src = shaped(source, dtype, shape)[tuple(slice(*bounds) for bounds in slices)].transpose(axes)
if broadcast: src = np.broadcast_to(src, broadcast)
dst = shaped(target, dtype, src.shape)
np.copyto(shaped(expected, dtype, src.shape), src)
src_address, dst_address = np.asarray(source).ctypes.data, dst.ctypes.data
`;

// PyTorch has no records and no negative strides: it takes bytes, and flips a forward view.
const TORCH_SETUP = `
def tensor(array):
    return torch.from_numpy(array[..., None].view(np.uint8) if array.dtype.kind == 'V' else array)
flips = [axis for axis, stride in enumerate(src.strides) if stride < 0]
t_dst = tensor(dst)
t_src = tensor(shaped(source, dtype, shape)).expand(broadcast) if broadcast else tensor(np.flip(src, flips))
backwards = torch.arange(src.shape[flips[0]] - 1, -1, -1) if flips else None
`;

// OpenCV's Mat has no records either, and takes a short last axis for channels unless told not to.
const OPENCV_SETUP = `
dense = shaped(source, dtype, shape)
as_channels = lambda array: array[..., None].view(np.uint8) if array.dtype.kind == 'V' else array
c_dense, c_dst = as_channels(dense), as_channels(dst)
as_mat = lambda array: cv2.Mat(array, wrap_channels=False)
`;

/** The variables of a case. It writes the right result into `expected`. */
export function scopeOf(copy, { source, target, expected }) {
  const {
    dtype,
    shape,
    slices = [],
    axes = [...shape.keys()],
    broadcast = null,
    layout,
    bytes,
  } = copy;
  return new Scope(NUMPY_SETUP, {
    source: source.view,
    target: target.view,
    expected: expected.view,
    // NumPy copies opaque items faster than it copies the fields of a record.
    dtype: typeof dtype === 'string' ? dtype : `V${layout.itemsize}`,
    size: bytes,
    ...{ shape, slices, axes, broadcast },
  });
}

/** The C library's copy of as many contiguous bytes. */
export function memcpy(scope, isRight) {
  return scope.idiom('out = dst; memmove(dst_address, src_address, size)', isRight);
}

function numpyStatements({ layout }) {
  const out = 'out = dst';
  const statements = [`${out}; np.copyto(out, src)`];
  const channels = layout.shape.at(-1);
  // A short innermost loop is slow, and is often better turned inside out.
  if (channels <= 4) {
    statements.push(`${out}\nfor c in range(${channels}): out[..., c] = src[..., c]`);
  }
  return statements;
}

function torchStatements({ layout }) {
  const out = 'out = t_dst';
  const flips = layout.stridesInBytes.filter((stride) => stride < 0).length;
  if (flips > 0) {
    const flip = 't_dst.copy_(t_src.flip(flips))';
    const select = `${out}; torch.index_select(t_src, flips[0], backwards, out=out)`;
    return flips === 1 ? [`out = ${flip}`, select] : [`out = ${flip}`];
  }
  const statements = [`${out}; out.copy_(t_src)`];
  // A third axis trades the blocked transpose, which has one thread, for the parallel loop.
  if (layout.ndim === 2 && !layout.isContiguousC && layout.isContiguousF) {
    statements.push(`${out}; out[None].copy_(t_src[None])`);
  }
  const channels = layout.shape.at(-1);
  if (channels <= 4) {
    statements.push(`${out}\nfor c in range(${channels}): out[..., c].copy_(t_src[..., c])`);
  }
  return statements;
}

/** OpenCV has no strides but a row's, so it takes the permutations, and flips of a matrix. */
function openCvStatements(copy) {
  const { shape, axes, layout, dtype } = copy;
  const out = 'out = c_dst';
  const isMatrix = shape.length === 2 && layout.volume === shape[0] * shape[1] && !copy.broadcast;
  const flipped = layout.stridesInBytes.findIndex((stride) => stride < 0);
  if (isMatrix && axes === undefined && flipped >= 0)
    return [`${out}; cv2.flip(c_dense, ${flipped}, out)`];
  if (!isPermutation(copy)) return [];
  if (typeof dtype !== 'string') return ['out = cv2.transposeND(as_mat(c_dense), [1, 0, 2])'];
  const statements = [`${out}; cv2.transposeND(as_mat(dense), axes, as_mat(out))`];
  if (isMatrix) statements.push(`${out}; cv2.transpose(dense, out)`);
  if (`${axes}` === '0,3,1,2' && shape[3] <= 4) {
    const depth = { uint8: 'CV_8U', float32: 'CV_32F' }[dtype];
    statements.push(`${out}\nfor image, planes in zip(dense, out): cv2.split(image, list(planes))`);
    if (depth) statements.push(`out = cv2.dnn.blobFromImages(list(dense), ddepth=cv2.${depth})`);
  }
  if (`${axes}` === '0,2,3,1' && shape[1] <= 4)
    statements.push(`${out}\nfor planes, image in zip(dense, out): cv2.merge(list(planes), image)`);
  return statements;
}

/** The entrants NumPy, PyTorch and OpenCV. `isRight` looks at `target`. */
export function pythonCopies(scope, copy, isRight) {
  const idioms = (statements) => statements.map((statement) => scope.idiom(statement, isRight));
  const ofOpenCv = openCvStatements(copy);
  return {
    ...(ofOpenCv.length > 0 && {
      OpenCV: scope.optional('OpenCV', OPENCV_SETUP, () => idioms(ofOpenCv)),
    }),
    NumPy: idioms(numpyStatements(copy)),
    PyTorch: scope.optional('PyTorch', TORCH_SETUP, () => idioms(torchStatements(copy))),
  };
}
