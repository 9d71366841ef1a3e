// Checkpoints, as torch.save writes them and torch.load(weights_only=True) reads them.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openTensors, openTensorsAsync, saveSafetensors } from '@strided/files';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { testDamage } from './damage.js';
import { servers } from './server.js';
import { file, newDirectory, py, value, written } from './support.js';

const serve = servers();

py.exec(`
  import torch, warnings
  warnings.simplefilter('ignore')
  torch.manual_seed(0)

  def flat(value, name=None):
      if isinstance(value, torch.Tensor):
          return {'arr_0' if name is None else name: value}
      items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, (list, tuple)) else []
      return {key: tensor for at, item in items for key, tensor in flat(item, str(at) if name is None else f'{name}.{at}').items()}

  def described(tensor):
      tensor = tensor.detach().resolve_conj().resolve_neg()
      data = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor) if not tensor.is_contiguous() else tensor
      data = data.as_strided([data.numel()], [1])
      return [str(tensor.dtype).removeprefix('torch.'), list(tensor.shape), data.view(torch.uint8).numpy().tobytes().hex()]

  def loaded(path):
      # PyTorch reads the older format only as a file that is trusted.
      return flat(torch.load(path, weights_only=zipfile.is_zipfile(path)))

  def repacked(path, compression=zipfile.ZIP_STORED, edit=lambda name, data: data):
      with zipfile.ZipFile(path) as old:
          members = {name: edit(name, old.read(name)) for name in old.namelist()}
      with zipfile.ZipFile(path, 'w', compression) as new:
          for name, data in members.items():
              if data is not None:
                  new.writestr(name, data)

  def views():
      base, waves = torch.randn(6, 5, 4), torch.randn(3, 2, dtype=torch.complex64)
      marked = torch.ones(2)
      marked.note = 'an attribute'
      return {
          'base': base, 'same': base, 'row': base[2], 'rows': base[1:4], 'column': base[:, 1, 2], 'stepped': base[::2, 1::3, ::3],
          'transposed': base.permute(2, 0, 1), 'cut and transposed': base.permute(2, 0, 1)[1:3, ::2],
          'expanded': base[0, :, :1].expand(3, 5, 7), 'windows': base.flatten()[3:].unfold(0, 5, 2),
          'diagonal': base[1].diagonal(), 'scalar': base[1, 2, 3], 'empty': base[6:, :0], 'no storage': torch.empty(0, 3),
          'channels last': torch.randn(2, 3, 4, 5).to(memory_format=torch.channels_last),
          'conjugate': waves.conj()[1:], 'negated': waves.clone().conj().imag, 'marked': marked,
          'parameter': torch.nn.Parameter(base[3:].bfloat16().mT),
      }
`);

function describedAs(array, { storedAs }) {
  const bytes = array.copy().reshaped([array.size]).view({ dtype: 'uint8' }).toTypedArray();
  return [
    storedAs?.replace('torch.', '') ?? array.dtype.name,
    [...array.shape],
    Buffer.from(bytes).toString('hex'),
  ];
}

/** Holds every tensor of a checkpoint, and some rows of each, to PyTorch's, from each kind of source. */
async function expectAsLoaded(path) {
  const pairs = value(
    '[[name, described(t), described(t[1:]) if t.ndim and len(t) else None] for name, t in loaded(path).items()]',
    { path },
  );
  const { url } = await serve(dirname(path));
  const sources = [
    [path],
    [path, { mmap: true }],
    [readFileSync(path)],
    [new Blob([readFileSync(path)])],
    [url('a.pt')],
  ];
  for (const [source, options] of sources) {
    using opened = await openTensorsAsync(source, options);
    expect(opened.names).toEqual(pairs.map(([name]) => name));
    for (const [name, whole, rest] of pairs) {
      const info = opened.info(name);
      expect([describedAs(await opened.getAsync(name), info), info.shape], name).toEqual([
        whole,
        whole[1],
      ]);
      if (rest)
        expect(
          describedAs(await opened.getAsync(name, { rows: [1, info.shape[0]] }), info),
          name,
        ).toEqual(rest);
    }
  }
  return pairs.length;
}

const SAVES = {
  'as a zip archive': 'torch.save(saved, path)',
  'that was packed again with deflate':
    'torch.save(saved, path); repacked(path, zipfile.ZIP_DEFLATED)',
  'in the format before 1.6': 'torch.save(saved, path, _use_new_zipfile_serialization=False)',
};

describe.each(Object.entries(SAVES))('a checkpoint %s', (kind, save) => {
  const saved = (expression) => written('a.pt', `saved = ${expression}\n${save}`);

  test('has every dtype', async () => {
    // PyTorch itself cannot load the newer dtypes from the older format.
    const kinds = `[*torch.storage._dtype_to_storage_type_map(), *${kind.includes('1.6') ? '[]' : 'torch.storage._new_dtypes()'}]`;
    const tensor =
      'torch.randint(0, 2 if kind is torch.bool else 256, (3, 32), dtype=torch.uint8).view(kind)';
    const count = await expectAsLoaded(
      saved(`{str(kind): ${tensor} for kind in ${kinds} if '.q' not in str(kind)}`),
    );
    expect(count).toBeGreaterThanOrEqual(kind.includes('1.6') ? 12 : 29);
  });

  test('has tensors that share a storage, in any strides', async () => {
    const path = saved('views()');
    expect(await expectAsLoaded(path)).toBe(19);
    using opened = openTensors(path);
    for (const name of ['stepped', 'cut and transposed', 'expanded', 'windows', 'negated'])
      expect(opened.get(name, { dtype: 'float64' }).toArray(), name).toEqual(
        value('loaded(path)[name].tolist()', { path, name }),
      );
  });

  test('has tensors of seeded shapes, strides and offsets', async () => {
    py.exec(`
      def seeded_views():
          random, base = np.random.default_rng(3), torch.randint(99, (2 ** 21,), dtype=torch.int16)
          for _ in range(40):
              axes = random.integers(1, 5)
              strides = random.choice([0, 1, 1, 2, 5, 25, 999, 20_000, 100_000], axes).tolist()
              yield base.as_strided(random.integers(1, 6, axes).tolist(), strides, int(random.integers(99)))`);
    expect(await expectAsLoaded(saved('list(seeded_views())'))).toBe(40);
  });

  test('may be one tensor, or a list', async () => {
    expect([
      await expectAsLoaded(saved('torch.arange(3)')),
      await expectAsLoaded(saved('[torch.ones(1), (torch.eye(2), 5)]')),
    ]).toEqual([1, 2]);
  });

  test('of a training run has its tensors by dotted names, and the rest as attributes', async () => {
    py.exec(`
      model = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.BatchNorm1d(2))
      adam = torch.optim.Adam(model.parameters(), 0.25)
      model(torch.randn(4, 3)).sum().backward()
      adam.step()`);
    const path = saved(
      "dict(epoch=3, model=model.state_dict(), adam=adam.state_dict(), random=torch.get_rng_state(), size=torch.Size([2]), kind=torch.half, on=torch.device('cuda:1'))",
    );
    expect(await expectAsLoaded(path)).toBe(20);
    expect(openTensors(path).attributes).toMatchObject({
      epoch: 3,
      'adam.param_groups.0.lr': 0.25,
      size: [2],
      kind: 'torch.float16',
      on: 'cuda:1',
    });
  });

  test('has other kinds of tensor fail alone', () => {
    py.exec(
      "import __main__\nif not hasattr(__main__, 'Mine'): __main__.Mine = type('Mine', (torch.Tensor,), {'__module__': '__main__'})",
    );
    const path = saved(
      `dict(sparse=torch.eye(2).to_sparse(), meta=torch.ones(1, device='meta'), mine=torch.ones(3).as_subclass(__main__.Mine), last=torch.tensor([7]))`,
    );
    using opened = openTensors(path);
    for (const [name, message] of Object.entries({
      sparse: /sparse tensor/,
      meta: /meta device/,
      mine: /__main__\.Mine/,
    }))
      expectError(() => opened.get(name), 'ERR_DTYPE', message);
    expect(opened.get('last').toArray()).toEqual([7n]);
  });

  test('is saved again with the same values', () => {
    const [path, out] = [saved('views()'), file('a.safetensors')];
    using opened = openTensors(path);
    saveSafetensors(out, opened);
    py.exec('import safetensors.torch');
    const all = (tensors) =>
      value(`{name: described(t) for name, t in ${tensors}.items()}`, { path, out });
    expect(all('safetensors.torch.load_file(out)')).toEqual(all('loaded(path)'));
  });

  describe('that is damaged', () => {
    // With no checksum, a changed pickle gets as far as its tensors.
    const source = `saved = {'a': [torch.nn.Parameter(torch.ones(3, 2).t()[1:])], 'b': torch.ones(2, dtype=torch.cfloat).conj(), 'c': 1.5}
with torch.utils.serialization.config.patch({'save.compute_crc32': ${kind.includes('deflate') ? 'True' : 'False'}}): ${save}`;
    py.exec('import torch.utils.serialization');
    testDamage(
      readFileSync(written('a.pt', source)),
      '()0123GJKMNQRX]abcehqstu}\x85\x86\x87\x88\x8a',
    );
  });
});

test('a checkpoint from a big-endian machine has its values', async () => {
  const source = `
    torch.save({str(kind): torch.randn(3, 4).to(kind)[:, ::2] for kind in [torch.bfloat16, torch.int64, torch.cfloat, torch.uint8]}, path)
    repacked(path, edit=lambda name, data: b'big' if name.endswith('byteorder') else data)`;
  expect(await expectAsLoaded(written('a.pt', source))).toBe(4);
});

test('a whole model that was pickled names the remedy', () => {
  const path = written('a.pt', 'torch.save(torch.nn.ReLU(), path)');
  expectError(() => openTensors(path), 'ERR_FORMAT', /ReLU.*state_dict\(\)/);
});

test('a tensor that reaches past its storage, or has none, fails alone', () => {
  const source = `
    torch.save(dict(long=torch.ones(77), lost=torch.ones(2), fine=torch.ones(1)), path)
    repacked(path, edit=lambda name, data: None if name.endswith('data/1') else data.replace(b'KM\\x85', b'KN\\x85'))`;
  using opened = openTensors(written('a.pt', source));
  expectError(() => opened.get('long'), 'ERR_FORMAT', /end at byte 312 of a storage that has 308/);
  expectError(() => opened.get('lost'), 'ERR_FORMAT', /no member "a\/data\/1"/);
  expect(opened.get('fine').get(0)).toBe(1);
});

test('a tensor that is expanded to a terabyte takes its own four bytes', () => {
  using opened = openTensors(
    written('a.pt', 'torch.save(torch.tensor(2.5).expand(2 ** 19, 2 ** 19), path)'),
  );
  using array = opened.get('arr_0', { dtype: 'float64' });
  expect([array.get(-1, -1), array.buffer.size, array.readonly]).toEqual([2.5, 8, true]);
});

test('a sharded checkpoint opens by its index, its folder or its URL', async () => {
  const folder = newDirectory();
  py.exec(
    `
    import argparse, huggingface_hub
    saved = {f'layer.{i}': torch.full((100,), i) for i in range(5)}
    huggingface_hub.save_torch_state_dict(saved, folder, max_shard_size=1700, safe_serialization=False)
    torch.save(argparse.Namespace(), f'{folder}/training_args.bin')`,
    { folder },
  );
  const { url } = await serve(folder);
  for (const source of [
    folder,
    join(folder, 'pytorch_model.bin.index.json'),
    url('pytorch_model.bin.index.json'),
  ]) {
    using opened = await openTensorsAsync(source);
    const arrays = await Promise.all(opened.names.map((name) => opened.getAsync(name)));
    expect([arrays.map((array) => array.get(99)), opened.attributes.total_size]).toEqual([
      [0n, 1n, 2n, 3n, 4n],
      4000,
    ]);
  }
});

test("a served checkpoint's neighbours come in one request", async () => {
  const path = written('a.pt', 'torch.save([torch.full((2000,), i) for i in range(200)], path)');
  const server = await serve(dirname(path));
  using opened = await openTensorsAsync(server.url('a.pt'));
  const arrays = await Promise.all(opened.names.slice(99).map((name) => opened.getAsync(name)));
  expect([arrays.map((array) => Number(array.get(-1))), server.requests.length]).toEqual([
    opened.names.slice(99).map(Number),
    3,
  ]);
});

test.each([3, 4000])(
  'a served checkpoint of %d tensors opens in two requests, and one tensor costs little more',
  async (count) => {
    const source =
      "torch.save({f'model.layers.{i}.self_attn.q_proj.weight': torch.full((2 ** 21 // count,), i) for i in range(count)}, path)";
    const path = written('a.pt', source, { count });
    const header = value(
      "(lambda z: z.infolist()[0].file_size + __import__('os').path.getsize(path) - z.start_dir)(zipfile.ZipFile(path))",
      { path },
    );
    const server = await serve(dirname(path));
    using opened = await openTensorsAsync(server.url('a.pt'));
    expect([opened.names.length, server.requests.length]).toEqual([count, 2]);
    const array = await opened.getAsync(opened.names.at(-2));
    expect(array.get(-1)).toBe(BigInt(count - 2));
    expect(server.sent()).toBeLessThanOrEqual(array.size * 8 + header + 2 ** 20);
  },
);
