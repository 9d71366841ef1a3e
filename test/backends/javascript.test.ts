// What is particular to the back end without native memory.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { openNpz } from 'strided';
import { describe, expect, test } from 'vitest';
import { browserBundle, withoutAddon as strided } from '../support/backends.mjs';
import { runSource } from '../support/child.js';

const { StridedMemoryView: View } = strided;
const unavailable = (message) =>
  expect.objectContaining({ code: 'ERR_UNAVAILABLE', message: expect.stringMatching(message) });
const small = () => View.zeros([2], 'int8');

test.each([
  ['ptr', () => small().ptr, /an address.* needs native memory, and a browser has none/],
  ['fromHandle', () => strided.MemoryBuffer.fromHandle(64n, 1), /an address/],
  ['DLPack', () => small().__dlpack__(), /DLPack.* needs native memory/],
  ['share', () => small().share(), /share token needs native memory/],
  ['shared memory', () => new strided.SharedMemoryResource().allocate(1), /other processes/],
  ['a device', () => new strided.Device(0), /CUDA needs native memory/],
  ['compiling', () => new strided.Program('').compile({ arch: 'sm_90' }), /NVRTC.*browser/],
  ['Python', () => strided.startPython(), /Python needs a native addon/],
  ['loading a path', () => strided.loadNpy('a.npy'), /file system.*openTensorsAsync/],
  ['opening a folder', () => strided.openSafetensors('model'), /file system/],
  ['saving', () => strided.saveNpy('a.npy', small()), /encodeNpy/],
  ['mapping', () => strided.mapFile(new URL('file:///a'), { dtype: 'int8' }), /file system/],
])('in a browser, %s is unavailable, and says why', (_, attempt, why) => {
  expect(attempt).toThrow(unavailable(why));
});

test('questions have answers, and buffers work', () => {
  expect([strided.isAvailable(), strided.isCapsule({}), strided.memoryStats()]).toEqual([
    false,
    false,
    { allocations: 0, bytes: 0 },
  ]);
  const buffer = strided.hostMemory.allocate(4).fill(Uint8Array.of(1, 2));
  expect(buffer.copyTo(new Uint8Array(4))).toEqual(Uint8Array.of(1, 2, 1, 2));
});

test('archives open as they do with the addon, and damage to one is found', () => {
  const read = (name) =>
    readFileSync(new URL(`../../packages/files/test/stored/${name}`, import.meta.url));
  const contents = (archive) => archive.names.map((name) => archive.get(name).toJSON());
  for (const name of ['first.npz', 'first-compressed.npz']) {
    expect(contents(strided.openNpz(read(name)))).toEqual(contents(openNpz(read(name))));
  }
  const archive = strided.openNpz(read('first.npz'));
  // The tensor aliases the archive's bytes.
  const tensor = archive.get(archive.names[0]);
  tensor.view({ dtype: `|V${tensor.itemsize}` }).fill(new Uint8Array(tensor.itemsize).fill(0x55));
  expect(() => archive.get(archive.names[0])).toThrow(/CRC-32/);
});

test('two objects for one shared memory are known to overlap', () => {
  const shared = new SharedArrayBuffer(400);
  const numbers = new Int32Array(shared).map((_, at) => at);
  new Int32Array(shared).set(numbers);
  View.from(new Int32Array(structuredClone(shared))).copyFrom(
    View.from(new Int32Array(shared)).sliced('::-1'),
  );
  expect([...new Int32Array(shared)]).toEqual([...numbers].reverse());
});

test('a destination whose elements share bytes is refused', () => {
  const dst = View.fromTypedArray(new Int8Array(4), { shape: [2, 2], strides: [1, 1] });
  expect(() => dst.fill(1)).toThrow(/overlap each other/);
});

describe('an async copy', () => {
  const large = () =>
    View.fromTypedArray(new Float32Array(2 ** 24).fill(3), { shape: [4096, 4096] }).permuted([
      1, 0,
    ]);

  test('lets the event loop turn, and holds a source that is closed meanwhile', async () => {
    const [src, events] = [large().retain(), []];
    const copying = src.copyAsync({ dtype: 'float16' }).finally(() => events.push('copied'));
    src.close();
    setTimeout(() => events.push('timer'));
    expect((await copying).get(-1, -1)).toBe(3);
    expect(events).toEqual(['timer', 'copied']);
  });

  test('rejects if its memory is transferred meanwhile', async () => {
    const bytes = new Uint8Array(2 ** 25 + 1);
    const copying = View.fromTypedArray(bytes, {
      dtype: 'float16',
      shape: [4096, 4096],
    }).copyFromAsync(large(), { cast: true });
    structuredClone(bytes, { transfer: [bytes.buffer] });
    await expect(copying).rejects.toMatchObject({
      code: 'ERR_CLOSED',
      message: /detached during a copy/,
    });
  });
});

test('in Node it runs only when asked for, and then loads no addon, even for files', async () => {
  const output = await runSource(
    `import { mkdtempSync, rmSync } from 'node:fs';
    import { tmpdir } from 'node:os';
    import { loadNpy, loadNpyAsync, saveNpy, StridedMemoryView } from 'strided';
    const folder = mkdtempSync(tmpdir() + '/strided-');
    saveNpy(folder + '/a.npy', StridedMemoryView.zeros([2048, 2048], 'float32').fill(2));
    console.log((await loadNpyAsync(folder + '/a.npy')).get(-1, -1));
    try { loadNpy(folder + '/a.npy', { mmap: true }); } catch (error) { console.log(error.message); }
    rmSync(folder, { recursive: true });
    console.log(process.report.getReport().sharedObjects.some((name) => name.endsWith('.node')));`,
    { env: { STRIDED_BACKEND: 'javascript' } },
  );
  expect(output).toMatch(
    /^2\n.*mapping a file needs native memory, and STRIDED_BACKEND=javascript .*\nfalse\n$/,
  );
});

describe('a bundle for browsers', () => {
  test('names nothing of Node', async () => {
    const adapters = ['imagedata', 'videoframe', 'webgpu'].map(
      (name) => `export * from '@strided/adapters/${name}';`,
    );
    const text = await browserBundle(`export * from 'strided'; ${adapters.join('')}`, {
      minify: true,
    });
    expect(text.match(/node:\w+|\bprocess\.\w+|\bBuffer\.\w+|\brequire\(|__filename/g)).toBeNull();
  });

  test('leaves out the parts that it does not use', async () => {
    const bundled = (names) =>
      browserBundle(`export { ${names} } from 'strided'`, { minify: true });
    const [all, view, layout] = await Promise.all(
      [
        'StridedMemoryView, Device, openTensors, startPython',
        'StridedMemoryView',
        'StridedLayout',
      ].map(bundled),
    );
    for (const mark of [
      'NUMPY',
      'CRC-32',
      'invalid distance',
      'there is no CUDA device',
      'Python needs',
    ]) {
      expect([all.includes(mark), view.includes(mark)], mark).toEqual([true, false]);
    }
    expect(view).not.toContain('protocol version');
    expect(gzipSync(layout).length).toBeLessThan(gzipSync(view).length / 3);
  });
});
