// Files that would fill the heap are refused, and large ones do not hold up the event loop.
import { readFileSync } from 'node:fs';
import { encodeSafetensors, openNpz, openSafetensors, saveNpz } from '@strided/files';
import { expect, test, vi } from 'vitest';
import { runSource } from '../../../test/support/child.js';
import { expectError } from '../../../test/support/errors.js';
import { file, npy, safetensors, written } from './support.js';

const FILLERS = {
  'open brackets': (length) => '['.repeat(length),
  'nested lists': (length) => `${'['.repeat(length / 2)}${']'.repeat(length / 2)}`,
  objects: (length) => `[${'{},'.repeat(length / 3)}0]`,
  numbers: (length) => `[${'NaN,"",'.repeat(length / 7)}0]`,
};

/** The code with which each file fails to open, on a heap of so many MiB. */
async function codesOnSmallHeap(paths, heap = 64) {
  const source = `
    import { openTensors } from 'strided';
    for (const path of ${JSON.stringify(paths)}) {
      try { openTensors(path); } catch (error) { console.log(error.code); }
    }`;
  const output = await runSource(source, { env: { NODE_OPTIONS: `--max-old-space-size=${heap}` } });
  return output.trim().split('\n');
}

test.each(Object.entries(FILLERS))(
  '%s of any length do not abort a small heap',
  async (_, fill) => {
    const paths = [2e5, 8e5, 3e6, 12e6].flatMap((length) => [
      file('a', safetensors(`{"a":${fill(length)}}`)),
      file('a.json', `{"weight_map":{"a":${fill(length)}}}`),
      file('a', npy(fill(length), undefined, 2)),
    ]);
    expect(await codesOnSmallHeap(paths)).toEqual(paths.map(() => 'ERR_FORMAT'));
  },
);

test('too many arrays for a small heap are refused', async () => {
  const one = npy("{'descr': '|u1', 'fortran_order': False, 'shape': (0,)}");
  const archive = file('a.npz');
  saveNpz(archive, new Map(Array.from({ length: 400 }, (_, i) => [`${i}`.repeat(20_000), one])));
  const paths = [file('a.npy', Buffer.alloc(one.length * 2 ** 19, one)), archive];
  expect(await codesOnSmallHeap(paths)).toEqual(['ERR_FORMAT', 'ERR_FORMAT']);
});

test.each([1e7, 9e7])(
  '%d bytes of junk in a header are refused before they are parsed',
  (length) => {
    const junk = `{"a":${FILLERS.objects(length)}}`;
    const cut = `{"__metadata__":{"a":"${'x'.repeat(length)}"},"b":{"data_offsets":[0,9]}}`;
    using parse = vi.spyOn(JSON, 'parse');
    for (const header of [junk, cut])
      expectError(
        () => openSafetensors(safetensors(header)),
        'ERR_FORMAT',
        /limit of 8388608 bytes/,
      );
    expect(parse).not.toHaveBeenCalled();
  },
);

test('a long header that ends as it should does not abort a heap that it nearly fills', async () => {
  const ending = '"b":{"data_offsets":[0,0]}}';
  const paths = [9e6, 12e6, 14e6, 2e7].map((length) =>
    file('a', safetensors(`{"a":${FILLERS['nested lists'](length)},${ending}`)),
  );
  expect(await codesOnSmallHeap(paths, 450)).toEqual(paths.map(() => 'ERR_FORMAT'));
});

test.each([{}, { a: Uint8Array.of(1) }])(
  'the longest header that a save writes opens, with %o',
  (arrays) => {
    const metadata = { notes: 'x'.repeat(99_000_000) };
    using model = openSafetensors(encodeSafetensors(arrays, { metadata }));
    expect([model.names, model.metadata.notes.length]).toEqual([Object.keys(arrays), 99_000_000]);
  },
);

test("an index's metadata that is nested without end is refused", () => {
  const index = `{"weight_map":{},"metadata":{"a":${FILLERS['nested lists'](2e5)}}}`;
  expectError(() => openSafetensors(file('a.json', index)), 'ERR_FORMAT', /nested too deeply/);
});

test('the event loop turns while a member inflates a thousandfold, a few MiB at a time', async () => {
  const path = written('a.npz', "np.savez_compressed(path, a=np.ones(2 ** 27, 'u1'))");
  for (const source of [path, readFileSync(path)]) {
    using archive = openNpz(source);
    let turns = 0;
    let ticker = setImmediate(function tick() {
      turns++;
      ticker = setImmediate(tick);
    });
    using array = await archive.getAsync('a');
    clearImmediate(ticker);
    expect([array.get(-1), turns >= 32]).toEqual([1, true]);
  }
});
