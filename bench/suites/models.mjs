/** GGUF's quantised tensors and PyTorch's checkpoints, beside their own Python. The files stay in the system's cache. */

import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { openTensors } from '@strided/files';
import { filePace, inFolder } from '../files/folder.mjs';
import { single } from '../lib/javascript.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

const pathHere = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Clearing that bit keeps every scale finite. */
const QUANTISED = `
import gguf
kind = gguf.GGMLQuantizationType[name]
blocks = np.random.default_rng(1).integers(0, 256, gguf.quant_shape_to_byte_shape(shape, kind), 'u1') & 0xfb
writer = gguf.GGUFWriter(path, 'llama')
writer.add_tensor('a', blocks, raw_dtype=kind)
writer.write_header_to_file(); writer.write_kv_data_to_file(); writer.write_tensors_to_file(); writer.close()
data, expected = gguf.GGUFReader(path).tensors[0].data, gguf.dequantize(blocks, kind)`;

function dequantising(name, shape, quick) {
  return inFolder(async (pathOf) => {
    const path = pathOf('a.gguf');
    const scope = new Scope(QUANTISED, { path, name, shape: quick ? [64, shape[1]] : shape });
    const file = openTensors(path);
    const isRight = (view) => view.equals(scope.value('expected'));
    const entrants = {
      Strided: [
        single(
          'get',
          () => file.get('a', { dtype: 'float32' }),
          isRight,
          (view) => view.close(),
        ),
      ],
      gguf: [scope.idiom('out = gguf.dequantize(data, kind)', 'np.array_equal(out, expected)')],
    };
    const timings = await race(entrants, filePace(quick, 11));
    file.close();
    scope.close();
    return { timings };
  });
}

/** Tensors of the sizes that a language model has, of which the first is a quarter of the whole. */
const CHECKPOINT = `
shapes = [(rows // 4, 1024)] + [(rows // 64, 1024), (1024,)] * 48
saved = {f'layer.{i}.weight': torch.rand(shape) for i, shape in enumerate(shapes)}
torch.save(saved, path)`;

/** Races what `entrantsOf` makes, over a checkpoint of so many bytes. */
function withCheckpoint(bytes, quick, entrantsOf) {
  return inFolder(async (pathOf) => {
    const path = pathOf('pytorch_model.bin');
    const scope = new Scope('', { path, rows: bytes / (quick ? 2 ** 20 : 4096) });
    const entrants = scope.optional('PyTorch', CHECKPOINT, () => entrantsOf(scope, path, pathOf));
    const timings = await race(
      typeof entrants === 'string' ? { Strided: 'needs PyTorch', PyTorch: entrants } : entrants,
      filePace(quick, 5),
    );
    scope.close();
    return { timings };
  });
}

function loadAll(path) {
  const file = openTensors(path);
  const views = file.names.map((name) => [name, file.get(name)]);
  file.close();
  return views;
}

function loading(quick) {
  return withCheckpoint(2 ** 30, quick, (scope, path) => {
    const isRight = (views) =>
      views.length === 97 &&
      views.every(([name, view]) => view.equals(scope.value(`saved['${name}']`)));
    const release = (views) => views.map(([, view]) => view.close());
    return {
      Strided: [single('get', () => loadAll(path), isRight, release)],
      PyTorch: [
        scope.idiom(
          'out = torch.load(path, weights_only=True)',
          "torch.equal(out['layer.0.weight'], saved['layer.0.weight'])",
        ),
      ],
    };
  });
}

/** Each is a whole command, which writes a new file. */
async function converting(quick) {
  const peaks = [];
  const result = await withCheckpoint(2 ** 31, quick, (scope, path, pathOf) => {
    const out = pathOf('model.safetensors');
    const command = (program, args) => () => execFileSync(program, args, { encoding: 'utf8' });
    const ours = command(process.execPath, [
      '--import',
      new URL('../files/print-peak.mjs', import.meta.url).href,
      pathHere('../../lib/cli.js'),
      'convert',
      path,
      out,
      '--dtype',
      'bfloat16',
    ]);
    const theirs = command(scope.value('__import__("sys").executable'), [
      pathHere('../files/convert.py'),
      path,
      out,
    ]);
    function isRight() {
      const views = loadAll(out);
      const verdicts = views.map(([name, view]) =>
        view.equals(scope.value(`saved['${name}'].bfloat16()`)),
      );
      for (const [, view] of views) view.close();
      return verdicts.length === 97 && verdicts.every(Boolean);
    }
    const noteAndRemove = (printed) => [
      peaks.push(Number(printed.trim().split('\n').at(-1))),
      rmSync(out),
    ];
    return {
      Strided: [single('strided convert', ours, isRight, noteAndRemove)],
      PyTorch: [single('torch.load and save_file', theirs, isRight, () => rmSync(out))],
    };
  });
  return { ...result, peakBytes: peaks.length > 0 ? Math.max(...peaks) : undefined };
}

/** Those of a model of 8 billion weights: one that the allocator's kept blocks can hold, and one that needs new pages. */
const SHAPES = [
  [4096, 4096],
  [14336, 4096],
];

/** The sizes in the names are those of a whole run. */
export function modelJobs({ quick, isSingle }) {
  if (isSingle) {
    return ['Q4_K', 'Q6_K', 'Q8_0'].flatMap((name) =>
      SHAPES.map((shape) => ({
        id: `model/dequantise/${name}-${shape.join('x')}`,
        suite: 'file',
        group: 'dequantise',
        name: `${name} ${shape.join('x')}, one thread`,
        run: () => dequantising(name, shape, quick),
      })),
    );
  }
  return [
    {
      id: 'model/load',
      suite: 'file',
      name: 'load a checkpoint of 1 GiB',
      run: () => loading(quick),
    },
    {
      id: 'model/convert',
      suite: 'file',
      name: 'convert 2 GiB to bfloat16',
      run: () => converting(quick),
    },
  ];
}
