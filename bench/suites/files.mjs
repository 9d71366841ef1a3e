/** Loading and saving, beside NumPy and safetensors. The files stay in the system's cache. */

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadNpy, mapFile, openSafetensors, saveNpy, saveSafetensors } from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { single } from '../lib/javascript.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

const close = (view) => view.close();

async function inFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), 'strided-bench-'));
  try {
    return await use((name) => join(folder, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function loadTensor(path) {
  const file = openSafetensors(path);
  const view = file.get('a');
  file.close();
  return view;
}

const FORMATS = {
  npy: { load: loadNpy, save: saveNpy, peer: 'NumPy', setup: 'load, save = np.load, np.save' },
  safetensors: {
    load: loadTensor,
    save: (path, a) => saveSafetensors(path, { a }),
    peer: 'safetensors',
    setup:
      "import safetensors.numpy as st\nload, save = lambda path: st.load_file(path)['a'], lambda path, a: st.save_file({'a': a}, path)",
  },
};

/** Every save replaces a file of the same size. */
function moving(quick, format, direction) {
  const { load, save, peer, setup } = FORMATS[format];
  return inFolder(async (pathOf) => {
    const path = pathOf(`a.${format}`);
    const scope = new Scope(
      `a = np.arange(${quick ? 2 ** 20 : 2 ** 28}, dtype='i4').reshape(-1, 1024)\n${setup}`,
      { path },
    );
    const array = View.from(scope.value('a'));
    const isRight = (view) => view.equals(array);
    const isSaved = () => {
      const view = load(path);
      const verdict = isRight(view);
      view.close();
      return verdict;
    };
    save(path, array);
    const entrants =
      direction === 'load'
        ? {
            Strided: [single('load', () => load(path), isRight, close)],
            [peer]: [scope.idiom('out = load(path)', 'np.array_equal(out, a)')],
          }
        : {
            Strided: [single('save', () => save(path, array), isSaved)],
            [peer]: [scope.idiom('save(path, a)', 'np.array_equal(load(path), a)')],
          };
    const timings = await race(entrants, {
      rounds: quick ? 3 : 7,
      budget: Infinity,
      sample: 0,
      warmUp: 0,
    });
    array.close();
    scope.close();
    return { timings };
  });
}

function savingMemory(quick, how) {
  const script = fileURLToPath(new URL('../lib/save-memory.mjs', import.meta.url));
  const side = quick ? 1024 : 16384;
  return inFolder((pathOf) => ({
    extraBytes: Number(execFileSync(process.execPath, [script, how, side, pathOf('a')])),
  }));
}

function mapping(quick) {
  return inFolder(async (pathOf) => {
    const entrant = (size) => {
      const path = pathOf(String(size));
      writeFileSync(path, '');
      truncateSync(path, size);
      return [
        single(
          'mapFile',
          () => mapFile(path),
          (view) => view.size === size,
          close,
        ),
      ];
    };
    return {
      timings: await race(
        { '1 MiB': entrant(2 ** 20), '4 GiB': entrant(2 ** 32) },
        smallWork(quick),
      ),
    };
  });
}

function manyTensors(quick) {
  return inFolder(async (pathOf) => {
    const entrant = (count) => {
      const path = pathOf(String(count));
      saveSafetensors(
        path,
        new Map(
          Array.from({ length: count }, (_, i) => [`layers.${i}.weight`, new Float32Array(16)]),
        ),
      );
      const readAll = () => {
        const file = openSafetensors(path);
        for (const name of file.names) file.get(name).close();
        file.close();
        return file.names.length;
      };
      return [single('open, and get each', readAll, (read) => read === count)];
    };
    const count = quick ? 100 : 1000;
    const pace = { ...smallWork(quick), rounds: quick ? 3 : 21 };
    return {
      timings: await race(
        { '1x the tensors': entrant(count), '10x the tensors': entrant(10 * count) },
        pace,
      ),
    };
  });
}

/** The sizes in the names are those of a whole run. */
export function fileJobs({ quick }) {
  const moves = Object.keys(FORMATS).flatMap((format) =>
    ['load', 'save'].map((direction) => [
      `${direction}/${format}`,
      `${direction} 1 GiB of ${format}`,
      () => moving(quick, format, direction),
    ]),
  );
  return [
    ...moves,
    ...['transposed', 'compressed'].map((how) => [
      `memory/${how}`,
      how,
      () => savingMemory(quick, how),
    ]),
    ['map/sizes', 'mapping a file', () => mapping(quick)],
    ['count/safetensors', 'reading every tensor', () => manyTensors(quick)],
  ].map(([id, name, run]) => ({
    id: `file/${id}`,
    suite: 'file',
    group: id.split('/')[0],
    name,
    run,
  }));
}
