// One of Jest's test files, each of which gets its own copy of the JavaScript over one addon.
test('errors, memory and Python belong to this file', async () => {
  const { StridedError, StridedMemoryView, startPython } = await import('strided');
  const view = StridedMemoryView.zeros([2], 'int8');
  const mismatch = () => view.copyFrom(new Int8Array(3));
  expect(mismatch).toThrow(StridedError);
  expect(mismatch).toThrow(Error);
  await expect(view.copyFromAsync(new Int8Array(3))).rejects.toBeInstanceOf(StridedError);

  const np = startPython().import('numpy');
  np.from_dlpack(view).fill(4);
  expect(StridedMemoryView.from(np.negative(view)).toArray()).toEqual([-4, -4]);
});

test("Node's own promises, which are of another realm here, are waited for", async () => {
  const { startPython } = await import('strided');
  const py = startPython();
  const file = py.import('io').StringIO();
  const isOpen = py.with(file, () =>
    require('node:fs')
      .promises.stat('.')
      .then(() => !file.closed),
  );
  expect([await isOpen, file.closed]).toEqual([true, true]);
});

test('callbacks and files work, and toEqual sees shape and values', async () => {
  const { encodeNpy, loadNpy, StridedMemoryView, startPython } = await import('strided');
  const py = startPython();
  expect(await py.callAsync(py.eval('lambda f: f(1)'), [async (x) => x + 1])).toBe(2);
  const all = [7, 8, [7], [[7]], [7, 8], [7, 9], [], [[]]];
  for (const a of all) {
    const view = expect(loadNpy(encodeNpy(StridedMemoryView.fromArray(a))));
    for (const b of all) (a === b ? view : view.not).toEqual(StridedMemoryView.fromArray(b));
  }
});
