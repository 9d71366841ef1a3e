// Mixes the objects of two installs, whose project folders are the arguments.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const [a, b] = process.argv.slice(2).map((at) => createRequire(join(at, 'main.js'))('strided'));
const [A, B] = [a.StridedMemoryView, b.StridedMemoryView];
assert.notEqual(A, B);
const asksForDedupe = (action) => assert.throws(action, /two .*copies.*npm dedupe/);
const live = () => a.memoryStats().allocations + b.memoryStats().allocations;

// Large enough to be unmapped at once, so that a read after the free would crash.
for (const wrap of [(view) => view, (view) => view.__array_interface__]) {
  const view = A.zeros([40_000_000], 'int32');
  view.set([-1], 7);
  const imported = B.fromArrayInterface(wrap(view.sliced('::-1')));
  view.close();
  assert.equal(imported.get(0), 7);
  imported.close();
  assert.equal(live(), 0);
}

const point = a.dtype([
  ['flag', 'int8'],
  ['x', '>f4'],
  ['n', 'int32'],
]);
for (const records of [
  A.zeros([3], point),
  A.fromTypedArray(new ArrayBuffer(27, { maxByteLength: 99 }), { dtype: point }),
]) {
  const [whole, field] = [B.from(records), B.from(records.field('n'))];
  field.set([1], 5);
  assert.equal(records.get(1).n, 5);
  records.close();
  assert.deepEqual(whole.get(1), { flag: 0, x: 0, n: 5 });
  assert.ok(whole.dtype instanceof b.DType && whole.layout instanceof b.StridedLayout);
  whole.close();
  field.close();
}
assert.equal(B.from(A.fromTypedArray(new Int8Array(1), { readonly: true })).readonly, true);

const aligned = a.dtype(
  [
    ['all', point],
    ['wide', 'float64'],
  ],
  { align: true },
);
for (const type of [point, aligned, a.dtype('bfloat16'), a.dtype('|V3')]) {
  assert.ok(b.dtype(type).equals(type) && type.equals(b.dtype(type)));
  assert.equal(b.dtype(type).alignment, type.alignment);
}
assert.equal(b.dtype(a.dtype('float32')), b.dtype('float32'));

const layout = a.StridedLayout.dense([2, 2], 1).permuted([1, 0]);
const buffer = a.hostMemory.allocate(4).copyFrom(Uint8Array.of(1, 2, 3, 4));
const views = [
  B.fromBuffer(buffer, { layout }),
  B.from({ buffer, layout, dtype: a.dtype('uint8') }),
  B.empty([2, 2], 'uint8', { memoryResource: a.hostMemory }).copyFrom(
    A.fromBuffer(buffer, { layout }),
  ),
];
assert.ok(views[0].layout.equals(layout));
assert.deepEqual([...b.MemoryBuffer.from(new Uint8Array(4)).copyFrom(buffer).owner], [1, 2, 3, 4]);
asksForDedupe(() => b.exportDLPack({ buffer, layout, dtype: a.dtype('uint8') }));
buffer.close();
for (const view of views) assert.equal(`${view.toArray()}`, '1,3,2,4');
asksForDedupe(() => views[0].sliced(a.slice(1)));
asksForDedupe(() => B.fromShared(A.zeros([1], 'int8').share()));

for (const { StridedMemoryView, StridedError } of [a, b]) {
  const mismatch = () => StridedMemoryView.empty([2], 'int8').copyFrom(new Int8Array(3));
  assert.throws(mismatch, (error) => error.constructor === StridedError);
  assert.throws(mismatch, a.StridedError);
  assert.throws(mismatch, b.StridedError);
  assert.throws(mismatch, (error) => !(error instanceof b.PythonError));
}

const [first, second] = [a.startPython(), b.startPython()];
const array = first.import('numpy').arange(3);
const seen = B.from(array);
seen.set([0], 9);
assert.equal(array.item(0), 9);
assert.equal(second.import('numpy').asarray(A.from(array)).item(0), 9);
// A view that one copy lent to Python is not copied on its way out through the other.
first.exec('lent = view', { view: A.from(array).sliced('::-1') });
assert.equal(B.from(second.eval('lent')).ptr, seen.ptr + 16n);
asksForDedupe(() => second.import('numpy').sum(array));
asksForDedupe(() => second.import('numpy').zeros(1, first.kwargs({})));
asksForDedupe(() => second.eval('lambda f: f()')(() => array));
console.log('mixed');
