import type { Break } from './break.js';

const REVERSED = `
  const py = strided.startPython();
  const reversed = View.fromArray([1, 2], 'int8').sliced('::-1');`;

/** Threads, DLPack and Python. */
export const EXCHANGE_BREAKS: Break[] = [
  {
    change: 'share() of a plain ArrayBuffer does not copy unasked',
    upgrade: 'pass copy: true',
    code: `
      const token = View.from(Int8Array.of(1, 2)).share();
      console.log(View.fromShared(token).toArray()); // [ 1, 2 ]`,
    error: /ERR_ARGUMENT/,
    edit: ['share()', 'share({ copy: true })'],
  },
  {
    change: "NumPy's copy of a reversed view is read-only",
    upgrade: 'pass copy=False to write to the view, or copy=True for an array of your own',
    code: `${REVERSED}
      const array = py.import('numpy').from_dlpack(reversed);
      array.fill(7);
      console.log(py.toJs(array)); // [ 7, 7 ]`,
    error: /read-only/,
    edit: ['(reversed)', '(reversed, py.kwargs({ copy: true }))'],
  },
  {
    change: 'PyTorch is refused a reversed view',
    upgrade: 'call contiguous() first',
    code: `${REVERSED}
      console.log(py.toJs(py.import('torch').from_dlpack(reversed))); // [ 2, 1 ]`,
    error: /BufferError/,
    edit: ['(reversed)', '(reversed.contiguous())'],
  },
  {
    change: "Python's copy of a resizable buffer is read-only",
    upgrade: 'copy() the view first',
    code: `
      const view = View.from(new Int8Array(new ArrayBuffer(1, { maxByteLength: 2 })));
      const array = strided.startPython().import('numpy').asarray(view);
      array.fill(7);
      console.log(array.item()); // 7`,
    error: /read-only/,
    edit: ['asarray(view)', 'asarray(view.copy())'],
  },
  {
    change: 'an exported ArrayBuffer can be transferred',
    upgrade: 'leave it out of the transfer list to keep it',
    code: `
      const array = Int8Array.of(1, 2);
      strided.toCapsule(array);
      try { structuredClone(array, { transfer: [array.buffer] }); } catch {}
      console.log(array.length); // 2`,
    error: null,
    edit: [', { transfer: [array.buffer] }', ''],
  },
  {
    change: 'the legacy DLPack struct, which cannot mark a copy read-only, gets none unasked',
    upgrade: 'pass copy: true',
    code: `
      const records = View.zeros([2], [['id', 'int32'], ['flag', 'int8']]);
      console.log(View.from(records.field('id').__dlpack__()).toArray()); // [ 0, 0 ]`,
    error: /ERR_LAYOUT/,
    edit: ['__dlpack__()', '__dlpack__({ copy: true })'],
  },
];
