// Saving a model's folder, and saving what an open file has.
import fs, {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { memoryStats } from '@strided/buffer';
import {
  encodeNpy,
  encodeSafetensors,
  loadNpy,
  openTensors,
  openTensorsAsync,
  saveModel,
  saveModelAsync,
  saveNpy,
  saveNpz,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test, vi } from 'vitest';
import { runSource, withSmallMount } from '../../../test/support/child.js';
import { linuxTest } from '../../../test/support/declared.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { linkToFile } from '../../../test/support/platform.mjs';
import { file, newDirectory, ODD_NAMES, py, SMALL_GGUF, value, written } from './support.js';

const INDEX = 'model.safetensors.index.json';
const shards = (count) =>
  Array.from({ length: count }, (_, i) => `model-0000${i + 1}-of-0000${count}.safetensors`);
const filesOf = (count) => (count === 1 ? ['model.safetensors'] : [...shards(count), INDEX]);

/** Six tensors of one byte, which all hold `number`, in so many files. */
const version = (number, count) => [
  Object.fromEntries([...'abcdef'].map((name) => [name, Int8Array.of(number)])),
  { maxShardBytes: 6 / count },
];

function valuesIn(folder) {
  using opened = openTensors(folder);
  return opened.names.map((name) => opened.get(name).get(0)).join('');
}

test('shards are filled in order, floats are cast, and safetensors reads them by the index', () => {
  const folder = join(newDirectory(), 'new/model');
  const arrays = new Map([
    ['9', new Float64Array(4)],
    ['ids', new Int32Array(2)],
    ['large', View.zeros([3, 9], 'float16').permuted([1, 0])],
    ['1', View.zeros([1], 'complex64')],
  ]);
  const reports = [];
  saveModel(folder, arrays, {
    maxShardBytes: 16,
    dtype: 'bfloat16',
    metadata: { step: '1' },
    onProgress: (each) => reports.push(each),
  });
  py.exec("index = json.load(open(f'{folder}/model.safetensors.index.json'))", { folder });
  const found =
    "[[name, shard, (f := safetensors.safe_open(f'{folder}/{shard}', 'np')).get_slice(name).get_dtype(), f.metadata()] for name, shard in index['weight_map'].items()]";
  const [names, metadata] = [shards(3), { format: 'pt', step: '1' }];
  expect(value(found, { folder })).toEqual([
    ['9', names[0], 'BF16', metadata],
    ['ids', names[0], 'I32', metadata],
    ['large', names[1], 'BF16', metadata],
    ['1', names[2], 'C64', metadata],
  ]);
  expect([value("index['metadata']"), readdirSync(folder), reports.at(-1)]).toEqual([
    { ...metadata, total_size: 78 },
    filesOf(3),
    { loaded: 78, total: 78 },
  ]);
});

test('names stay names', () => {
  const folder = newDirectory();
  saveModel(folder, new Map(ODD_NAMES.map((name) => [name, new Uint8Array(1)])), {
    maxShardBytes: 4,
  });
  expect(openTensors(folder).names.toSorted()).toEqual(ODD_NAMES.toSorted());
});

describe.each([1, 2, 3].flatMap((old) => [1, 2, 3].map((count) => [old, count])))(
  'a save in %d files that is replaced by one in %d',
  (old, count) => {
    test('leaves the new files, and all that is not its own', () => {
      const folder = newDirectory();
      const others = [
        'adapter_model.safetensors',
        'config.json',
        `${shards(2)[0]}.bak`,
        'model.fp16-00001-of-00002.safetensors',
        'pytorch_model.bin',
      ];
      for (const name of [...others, shards(7)[3]]) writeFileSync(join(folder, name), 'mine');
      writeFileSync(join(folder, INDEX), JSON.stringify({ weight_map: { a: others[0] } }));
      mkdirSync(join(folder, shards(9)[0]));
      saveModel(folder, ...version(1, old));
      const opened = openTensors(folder);
      saveModel(folder, ...version(2, count));
      const kept = opened.get('f').get(0);
      opened.close();
      expect([readdirSync(folder), valuesIn(folder), kept]).toEqual([
        [...others, shards(9)[0], ...filesOf(count)].sort(),
        '222222',
        1,
      ]);
    });

    test.each([true, false])(
      'never opens as a mix, wherever it is stopped (links: %s)',
      (hasLinks) => {
        const [folder, states] = [newDirectory(), []];
        saveModel(folder, ...version(1, old));
        const spies = ['renameSync', 'linkSync', 'rmSync'].map((name) => {
          const real = fs[name];
          return vi.spyOn(fs, name).mockImplementation((...args) => {
            if (name === 'linkSync' && !hasLinks)
              throw Object.assign(new Error(), { code: 'EPERM' });
            real(...args);
            states.push(newDirectory());
            // The file that locks a folder on Windows goes with its process.
            const filter = (path) => !path.endsWith('.strided-lock');
            cpSync(folder, states.at(-1), { recursive: true, filter });
          });
        });
        saveModel(folder, ...version(2, count));
        for (const spy of spies) spy.mockRestore();
        const outcomes = states.map((state) => {
          const hasBoth = ['model.safetensors', INDEX].every((name) =>
            existsSync(join(state, name)),
          );
          // Between two calls of the system, it has both saves whole, and asks which is meant.
          if (hasBoth) expectError(() => valuesIn(state), 'ERR_FORMAT', /two complete models/);
          const outcome = hasBoth ? '' : valuesIn(state);
          saveModel(state, ...version(3, 2));
          expect(readdirSync(state).filter((name) => !name.startsWith('.'))).toEqual(filesOf(2));
          return outcome;
        });
        expect(outcomes.join(' ')).toMatch(/^(111111 )* ?(222222 ?)+$/);
      },
    );
  },
);

test('a model that is replaced while it is being opened says so', () => {
  const folder = newDirectory();
  saveModel(folder, ...version(1, 3));
  const real = fs.statSync;
  const spy = vi.spyOn(fs, 'statSync').mockImplementation((path, ...rest) => {
    if (path.endsWith(shards(3)[1])) [spy.mockRestore(), saveModel(folder, ...version(2, 3))];
    return real(path, ...rest);
  });
  expectError(() => openTensors(folder), 'ERR_IO', /has changed/);
});

test('links into a cache are replaced, and what they lead to is kept', () => {
  const [cache, folder] = [newDirectory(), newDirectory()];
  saveModel(cache, ...version(1, 2));
  for (const name of filesOf(2)) linkToFile(join(cache, name), join(folder, name));
  saveModel(folder, ...version(2, 2));
  expect([valuesIn(cache), valuesIn(folder)]).toEqual(['111111', '222222']);
});

test('the last call counts, and an async open waits for those before it', async () => {
  const folder = newDirectory();
  const saves = [
    saveModelAsync(folder, ...version(1, 3)),
    saveModelAsync(`${folder}/.`, ...version(2, 2)),
  ];
  for (const opening of [openTensorsAsync(folder), openTensorsAsync(join(folder, INDEX))]) {
    using opened = await opening;
    expect(opened.get('a').get(0)).toBe(2);
  }
  saves.push(saveModelAsync(folder, ...version(3, 3)));
  saveModel(folder, ...version(4, 1));
  await Promise.all(saves);
  expect([valuesIn(folder), readdirSync(folder)]).toEqual(['444444', filesOf(1)]);
});

test('processes that save one folder at once leave one whole save', async () => {
  const folder = newDirectory();
  const sourceOf = (number) => `
    import { saveModel } from 'strided';
    const arrays = Object.fromEntries([...'abcdef'].map((name) => [name, Int8Array.of(${number})]));
    await new Promise((resolve) => setTimeout(resolve, ${Date.now() + 1500} - Date.now()));
    for (let i = 0; i < 60; i++) saveModel(${JSON.stringify(folder)}, arrays, { maxShardBytes: 2 });`;
  await Promise.all([1, 2].map((number) => runSource(sourceOf(number))));
  expect([valuesIn(folder), readdirSync(folder)]).toEqual([
    expect.stringMatching(/^(.)\1{5}$/),
    filesOf(3),
  ]);
});

linuxTest('a full disk leaves the old model and nothing else', async () => {
  const folder = newDirectory();
  const source = `
    import { readdirSync } from 'node:fs';
    import { openTensors, saveModel, saveModelAsync } from 'strided';
    const folder = ${JSON.stringify(folder)};
    saveModel(folder, { a: Int8Array.of(1), b: Int8Array.of(1) }, { maxShardBytes: 1 });
    const { code } = await saveModelAsync(folder, { a: Int8Array.of(2), b: new Int8Array(2 ** 22) }, { maxShardBytes: 1 }).catch((error) => error);
    console.log(code, openTensors(folder).get('a').get(0), readdirSync(folder).length);`;
  expect(await withSmallMount(folder, source)).toBe('ERR_IO 1 3\n');
});

test.each([
  [{ maxShardBytes: '2GB' }, 'ERR_ARGUMENT', /such as 2e9/],
  [{ maxShardBytes: 0 }, 'ERR_ARGUMENT', /maxShardBytes/],
  [{ maxShardSize: 1 }, 'ERR_ARGUMENT', /did you mean 'maxShardBytes'/],
  [{ dtype: 'int8' }, 'ERR_DTYPE', /only to a floating-point/],
  [{ dtype: 'float8_e3m4' }, 'ERR_DTYPE', /no name for/],
  [{ names: ['b'] }, 'ERR_ARGUMENT', /"b"/],
  [{ metadata: { a: 1 } }, 'ERR_ARGUMENT', /metadata/],
])('%j is refused before the folder is made', async (options, code, message) => {
  const folder = file('model');
  await expectRejection(saveModelAsync(folder, { a: new Float32Array(1) }, options), code, message);
  expect(existsSync(folder)).toBe(false);
});

describe('an open file', () => {
  test.each(['np.savez', 'np.savez_compressed'])(
    'from %s is converted in pieces, and may be closed meanwhile',
    async (save) => {
      const path = written(
        'a.npz',
        `arrays = dict(a=(np.arange(2 ** 23 + 3) % 999).astype('>f4'), b=np.eye(3, 2).T, c=np.arange(3), d=np.zeros((0, 2))); ${save}(path, **arrays)`,
      );
      const [folder, before, opened] = [newDirectory(), settledStats().bytes, openTensors(path)];
      let most = 0;
      const onProgress = () => {
        most = Math.max(most, memoryStats().bytes - before);
      };
      const saving = saveModelAsync(folder, opened, { dtype: 'float16', onProgress });
      opened.close();
      await saving;
      const found =
        "[[name, each.dtype.name, np.array_equal(each, arrays[name])] for name, each in sorted(safetensors.numpy.load_file(f'{folder}/model.safetensors').items())]";
      expect(value(found, { folder })).toEqual([
        ['a', 'float16', true],
        ['b', 'float16', true],
        ['c', 'int64', true],
        ['d', 'float16', true],
      ]);
      expect([most, memoryStats().bytes]).toEqual([2 ** 23, before]);
      await expectRejection(saveModelAsync(folder, opened), 'ERR_CLOSED');
    },
  );

  test('may be saved over its own folder, with its metadata', () => {
    const folder = newDirectory();
    saveModel(folder, version(1, 3)[0], { maxShardBytes: 2, metadata: { step: '9' } });
    using opened = openTensors(folder);
    saveModel(folder, opened);
    expect([valuesIn(folder), openTensors(folder).metadata]).toEqual([
      '111111',
      { format: 'pt', step: '9' },
    ]);
  });

  test('has its quantised tensors saved as values, if a dtype is given', () => {
    const [path, out] = [written('a.gguf', SMALL_GGUF), file('a.npz')];
    using opened = openTensors(path);
    expectError(() => saveNpz(out, opened), 'ERR_DTYPE', /Q4_0 blocks of "q".*give a dtype/);
    saveNpz(out, opened, { dtype: 'float32' });
    const check =
      "np.array_equal(np.load(out)['q'], gguf.dequantize(gguf.GGUFReader(path).tensors[0].data, gguf.GGMLQuantizationType.Q4_0))";
    expect(value(check, { path, out })).toBe(true);
  });

  test('becomes a .npy file if one tensor is chosen', () => {
    const [opened, path] = [
      openTensors(encodeSafetensors({ a: Float32Array.of(1.5), b: Int8Array.of(2) })),
      file('a.npy'),
    ];
    expectError(() => saveNpy(path, opened), 'ERR_ARGUMENT', /one array, got 2/);
    saveNpy(path, opened, { names: ['a'], dtype: 'float64' });
    expect(loadNpy(path).toTypedArray()).toEqual(Float64Array.of(1.5));
    expect(loadNpy(encodeNpy(opened, { names: ['b'] })).toArray()).toEqual([2]);
  });

  test("may be a program's own wrapper, or another copy's", async () => {
    const [opened, folder] = [
      openTensors(encodeSafetensors({ a: Float32Array.of(1.5) })),
      newDirectory(),
    ];
    const renamed = {
      names: ['b'],
      metadata: {},
      has: (name) => name === 'b',
      info: () => opened.info('a'),
      getAsync: (_, options) => opened.getAsync('a', options),
    };
    await saveModelAsync(folder, renamed, { dtype: 'float64' });
    expect(openTensors(folder).get('b').toTypedArray()).toEqual(Float64Array.of(1.5));
  });

  test('that is damaged, or changes meanwhile, replaces nothing', async () => {
    const [path, folder] = [
      written('a.npz', 'np.savez(path, a=np.zeros(2 ** 21))'),
      newDirectory(),
    ];
    saveModel(folder, ...version(1, 1));
    const damaged = readFileSync(path).fill(1, 9999, 10_000);
    expectError(() => saveModel(folder, openTensors(damaged)), 'ERR_FORMAT', /CRC-32/);
    await expectRejection(
      saveModelAsync(folder, openTensors(path), {
        onProgress: () => writeFileSync(path, readFileSync(path)),
      }),
      'ERR_IO',
      /has changed/,
    );
    expect([valuesIn(folder), readdirSync(folder)]).toEqual(['111111', filesOf(1)]);
  });
});
