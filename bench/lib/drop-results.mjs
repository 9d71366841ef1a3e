// `node drop-results.mjs WAY dropped|closed COUNT PATH` makes COUNT results of 8 MiB in a loop that
// never yields, and prints its time and the process's peak memory as JSON. PATH is for a file.
import { closeCapsule } from '@strided/dlpack';
import { loadNpy, saveNpy } from '@strided/files';
import { StridedMemoryView } from '@strided/memoryview';
import { startPython } from '@strided/python';

const SHAPE = [1024, 2048];
const [way, ending, count, path] = process.argv.slice(2);
const source = StridedMemoryView.empty(SHAPE, 'float32').fill(1);

function checked(view) {
  if (view.get(-1, -1) !== 1) throw new Error(`${way} gave a wrong result`);
  return view;
}

/** For a step whose only result is one view. */
const viewFrom = (make) => () => {
  const view = checked(make());
  return () => view.close();
};

/** Each prepares a step, which makes a result and gives the function that would close it. */
const WAYS = {
  copy: () => viewFrom(() => source.copy()),
  stack() {
    const rows = Array.from({ length: 8 }, () => new Float32Array(2 ** 18).fill(1));
    return viewFrom(() => StridedMemoryView.stack(rows));
  },
  loadNpy() {
    saveNpy(path, source);
    return viewFrom(() => loadNpy(path));
  },
  from() {
    const py = startPython();
    const np = py.import('numpy');
    return () => {
      const array = np.ones(SHAPE, 'float32');
      const view = checked(StridedMemoryView.from(array));
      return () => {
        view.close();
        py.release(array);
      };
    };
  },
  __dlpack__: () => () => {
    const view = checked(source.copy());
    const capsule = view.__dlpack__();
    return () => {
      closeCapsule(capsule);
      view.close();
    };
  },
  toTypedArray: () => () => {
    const view = source.copy();
    if (view.toTypedArray().at(-1) !== 1) throw new Error(`${way} gave a wrong result`);
    return () => view.close();
  },
};

const step = WAYS[way]();
const start = performance.now();
for (let made = 0; made < Number(count); made++) {
  const close = step();
  if (ending === 'closed') close();
}
const ns = (performance.now() - start) * 1e6;
console.log(JSON.stringify({ ns, peakBytes: process.resourceUsage().maxRSS * 1024 }));
