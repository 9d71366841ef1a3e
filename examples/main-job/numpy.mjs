// Shares an array with NumPy, in both directions.
import { StridedMemoryView, startPython } from 'strided';
import { check, say, withoutTrace } from './report.mjs';

const hex = (address) => `0x${address.toString(16)}`;

/** Python and NumPy, or else the reason why there are none. */
export function findNumPy() {
  try {
    const py = startPython();
    return { py, np: py.import('numpy') };
  } catch (error) {
    if (error.code === 'ERR_UNAVAILABLE') return { problem: error.message };
    if (error.code !== 'ERR_PYTHON') throw error;
    return { problem: withoutTrace(error) };
  }
}

/** Shows that NumPy and Node share `planes`, and returns what NumPy makes of them. */
export function throughNumPy({ py, np }, planes, colours) {
  let array = np.from_dlpack(planes);
  // Older versions of NumPy mark all that they take by DLPack read-only.
  if (!array.flags.writeable) array = np.asarray(planes);
  const address = BigInt(array.ctypes.data);
  say(`Node's address:  ${hex(planes.ptr)}`);
  say(`NumPy's address: ${hex(address)}  (NumPy ${np.__version__}, in this process)`);
  check(address === planes.ptr, 'both sides have one address');

  const original = planes.get(0, 0, 0);
  planes.set([0, 0, 0], 42);
  check(array.item(0, 0, 0) === 42, 'Node wrote 42, and NumPy reads it');
  py.setItem(array, py.tuple(0, 0, 0), -7);
  check(planes.get(0, 0, 0) === -7, 'NumPy wrote -7, and Node reads it');
  planes.set([0, 0, 0], original);

  const brighter = py.eval('np.concatenate([np.sqrt(a[:n]), a[n:]])', { np, a: array, n: colours });
  const result = StridedMemoryView.from(brighter);
  const isShared = result.ptr === BigInt(brighter.ctypes.data);
  check(isShared, 'NumPy brightened the picture with np.sqrt, and Node views the result in place');
  return result;
}
