// The WebAssembly kernels of the back end without the addon: that they run, and when they do not.
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import * as withAddon from 'strided';
import { describe, expect, test } from 'vitest';
import { dice } from '../../packages/layout/test/differential/chains.mjs';
import { copyWith, withoutWebAssembly } from '../support/backends.mjs';
import { root, runSource } from '../support/child.js';
import { digestOf, linesOf } from './cases.mjs';
import { valueLines } from './values.mjs';
import { watched } from './watched.mjs';

function watchedCopy(real = WebAssembly) {
  const [standIn, seen] = watched(real);
  return { strided: copyWith(standIn), seen };
}

const callsIn = ({ calls }) => Object.values(calls).reduce((sum, count) => sum + count, 0);

function noise({ StridedMemoryView, dtype: dtypeOf }, shape, dtype) {
  const size = shape.reduce((a, b) => a * b, dtypeOf(dtype).itemsize);
  const bytes = new Uint8Array(size).map((_, at) => Math.imul(at, 0x9e3779b1) >>> 24);
  return StridedMemoryView.fromTypedArray(bytes, { shape, dtype });
}

function bitsOf(view) {
  const items = view.view({ dtype: `|V${view.itemsize}` }).toTypedArray({ copy: true });
  return digestOf(new Uint8Array(items.buffer, items.byteOffset, items.byteLength));
}

const transposed = (strided) => noise(strided, [301, 703], 'uint8').permuted([1, 0]).copy();

test("every kernel runs, and gives the addon's bits for values at the edges, as the loops do", () => {
  const { strided, seen } = watchedCopy();
  const expected = valueLines(withAddon);
  expect(valueLines(strided)).toEqual(expected);
  expect(valueLines(withoutWebAssembly)).toEqual(expected);
  const unused = Object.keys(seen.calls).filter((name) => seen.calls[name] === 0);
  expect(unused.sort()).toEqual(['rearrange', 'spread']);
});

test('the random tiles that the back ends agree on reach the kernels, in under 1 MiB', async () => {
  const { strided, seen } = watchedCopy();
  const lines = await linesOf(strided, dice, 'tiles', 250);
  expect(seen.calls.rearrange).toBeGreaterThan(lines.length);
  expect(seen.memories).toHaveLength(1);
  expect(seen.memories[0].buffer.byteLength).toBeLessThan(2 ** 20);
  expect(() => seen.memories[0].grow(1)).toThrow(RangeError);
});

const NORMALISE = { scale: [0.01, 0.02, 0.03], bias: [-1, -2, -3], axis: 0 };
const columns = (count) => Array.from({ length: count }, (_, at) => 1 + at / 64);

test.each([
  ['a transpose of bytes', ['rearrange'], transposed],
  [
    'a swap of attention heads',
    ['rearrange'],
    (s) => noise(s, [200, 12, 32], 'float16').permuted([1, 0, 2]).copy(),
  ],
  [
    'RGBA to planes of float16 in BGR order',
    ['float32_to_float16', 'rearrange', 'scale_from_uint8'],
    (s) =>
      noise(s, [151, 333, 4], 'uint8')
        .sliced('..., 2::-1')
        .permuted([2, 0, 1])
        .copy({ ...NORMALISE, dtype: 'float16' }),
  ],
  [
    'planes to the colours of RGBA, whose alpha stays',
    ['rearrange', 'scale_to_uint8', 'spread'],
    (s) => {
      const rgba = noise(s, [151, 333, 4], 'uint8');
      const planes = noise(s, [3, 151, 333], 'float32').permuted([1, 2, 0]);
      rgba.sliced('..., :3').copyFrom(planes, { cast: true, scale: 255, round: 'nearest' });
      return rgba;
    },
  ],
  ...[
    ['uint8', 2, '1:'],
    ['uint8', 4, '1:3'],
    ['int16', 4, ':3'],
    ['float32', 4, '1:'],
  ].map(([dtype, channels, written]) => [
    `planes to the channels ${written} of ${channels} of ${dtype}, in a crop,`,
    ['rearrange', 'spread'],
    (s) => {
      const pixels = noise(s, [9, 5001, channels], dtype);
      const part = pixels.sliced(`1:, :-2, ${written}`);
      part.copyFrom(
        noise(s, [part.shape[2], 8, 4999], dtype).permuted([1, 2, 0]).sliced(':, ::-1'),
      );
      return pixels;
    },
  ]),
  [
    'planes to the colours of RGBA that other threads may write',
    ['rearrange', 'scale_to_uint8'],
    (s) => {
      const shared = new Uint8Array(new SharedArrayBuffer(151 * 333 * 4)).fill(7);
      const rgba = s.StridedMemoryView.fromTypedArray(shared, { shape: [151, 333, 4] });
      const planes = noise(s, [3, 151, 333], 'float32').permuted([1, 2, 0]);
      rgba.sliced('..., :3').copyFrom(planes, { cast: true, scale: 255 });
      return rgba;
    },
  ],
  [
    'a scale for each of more columns than a tile has room for',
    ['scale_float32'],
    (s) => noise(s, [3, 5001], 'float32').copy({ scale: columns(5001), axis: 1 }),
  ],
  [
    'a transpose in place',
    ['rearrange'],
    (s) => {
      const square = noise(s, [400, 400], 'int32');
      return square.copyFrom(square.permuted([1, 0]));
    },
  ],
  [
    'a scale of 0, which makes a NaN of infinity,',
    [],
    (s) => s.StridedMemoryView.from(new Float32Array(5000).fill(1 / 0)).copy({ scale: 0 }),
  ],
])("%s takes %j, and gives the addon's bits", (_, kernels, job) => {
  const { strided, seen } = watchedCopy();
  const result = job(strided);
  expect(
    Object.keys(seen.calls)
      .filter((name) => seen.calls[name] > 0)
      .sort(),
  ).toEqual(kernels);
  expect(bitsOf(result)).toBe(bitsOf(job(withAddon)));
});

test('async copies that take turns in the module do not disturb each other', async () => {
  const run = async (strided) => {
    const planes = noise(strided, [1100, 1300, 3], 'uint8').permuted([2, 0, 1]);
    const results = await Promise.all([
      planes.copyAsync({ ...NORMALISE, dtype: 'float16' }),
      planes.copyAsync({ scale: [3, 2, 1], axis: 0, dtype: 'int16' }),
      planes.permuted([0, 2, 1]).copyAsync(),
    ]);
    return results.map(bitsOf);
  };
  expect(await run(watchedCopy().strided)).toEqual(await run(withAddon));
});

test('items past 2 GiB move, with the kernels and without', () => {
  const [bytes, start] = [new Uint8Array(2 ** 31 + 2 ** 16), 2 ** 31 - 2 ** 12];
  const numbers = new Int32Array(bytes.buffer, start, 4096).map((_, at) => at);
  new Int32Array(bytes.buffer, start).set(numbers);
  for (const { StridedMemoryView: View } of [watchedCopy().strided, withoutWebAssembly]) {
    const far = View.fromTypedArray(bytes, { dtype: 'int32', shape: [4096], byteOffset: start });
    expect(far.sliced('::-1').copy().toTypedArray()).toEqual(numbers.toReversed());
  }
});

describe('the module', () => {
  test('is compiled once, by the first copy that gains from it', () => {
    const { strided, seen } = watchedCopy();
    noise(strided, [8, 8], 'uint8').permuted([1, 0]).copy({ dtype: 'float32' });
    noise(strided, [1000, 1000], 'uint8').copy();
    expect(seen.compiles).toBe(0);
    transposed(strided);
    const calls = callsIn(seen);
    transposed(strided);
    expect([seen.compiles, callsIn(seen)]).toEqual([1, 2 * calls]);
  });

  test('is tried once by an engine that refuses it, and the loops take over', () => {
    function Module() {
      throw new WebAssembly.CompileError('no SIMD');
    }
    const { strided, seen } = watchedCopy({ Module, Memory: WebAssembly.Memory });
    const expected = bitsOf(transposed(withAddon));
    expect([transposed(strided), transposed(strided)].map(bitsOf)).toEqual([expected, expected]);
    expect(seen).toMatchObject({ compiles: 1, failure: 'no SIMD' });
  });

  test.each([
    ['addon', 'false'],
    ['javascript', 'true'],
  ])('is compiled by Node with the %s back end: %s', async (name, expected) => {
    const output = await runSource(
      `import { watched } from './test/backends/watched.mjs';
      const [standIn, seen] = watched(WebAssembly);
      globalThis.WebAssembly = standIn;
      const { StridedMemoryView } = await import('strided');
      StridedMemoryView.zeros([500, 500], 'uint8').permuted([1, 0]).copy();
      console.log('%s', seen.compiles > 0);`,
      { env: { STRIDED_BACKEND: name } },
    );
    expect(output.trim()).toBe(expected);
  });

  test('adds at most 20 KiB to a gzipped bundle, with the code that runs it', async () => {
    const others = {
      name: 'others',
      setup: ({ onResolve }) => onResolve({ filter: /^(\.\.|@)/ }, () => ({ external: true })),
    };
    const { outputFiles } = await build({
      stdin: {
        contents: ['instance', 'run', 'strategy']
          .map((name) => `export * from './${name}.ts';`)
          .join(''),
        resolveDir: `${root}/packages/buffer/src/backend/javascript/wasm`,
      },
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
      plugins: [others],
    });
    // Every module starts with these bytes.
    expect(outputFiles[0].text).toContain('0061736d');
    expect(gzipSync(outputFiles[0].text).length).toBeLessThanOrEqual(20 * 1024);
  });
});
