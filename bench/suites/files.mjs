/** Loading and saving, beside NumPy and safetensors. The files stay in the system's cache. */

import { loadNpy, openSafetensors, saveNpy, saveSafetensors } from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { filePace, inFolder } from '../files/folder.mjs';
import { single } from '../lib/javascript.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

const close = (view) => view.close();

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
    const timings = await race(entrants, filePace(quick));
    array.close();
    scope.close();
    return { timings };
  });
}

/** The sizes in the names are those of a whole run. */
export function fileJobs({ quick }) {
  return Object.keys(FORMATS).flatMap((format) =>
    ['load', 'save'].map((direction) => ({
      id: `file/${direction}/${format}`,
      suite: 'file',
      group: direction,
      name: `${direction} 1 GiB of ${format}`,
      run: () => moving(quick, format, direction),
    })),
  );
}
