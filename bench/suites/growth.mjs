/** The time of ten times the appends or the tensors, over that of the fewer. */

import { readFileSync, rmSync } from 'node:fs';
import {
  appendNpy,
  appendNpyAsync,
  loadNpy,
  openTensors,
  openTensorsAsync,
  saveModel,
  saveSafetensors,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { filePace, inFolder } from '../files/folder.mjs';
import { awaited } from '../lib/javascript.mjs';
import { race } from '../lib/race.mjs';

const ROW = View.zeros([1, 384], 'float32');
const times = (count, make) => Array.from({ length: count }, make);
const tensors = (count) =>
  new Map(times(count, (_, index) => [`model.layers.${index}.weight`, ROW]));
const remove = (path) => () => rmSync(path, { recursive: true });

/** Each gives the idiom for so many, of which a whole run takes this many and ten times as many. */
const WORKS = {
  appends: [
    300,
    (path, count) =>
      awaited(
        'appendNpy',
        () => times(count, () => appendNpy(path, ROW)),
        () => loadNpy(path).shape[0] === count,
        remove(path),
      ),
  ],
  'queued appends': [
    300,
    (path, count) =>
      awaited(
        'appendNpyAsync',
        () => Promise.all(times(count, () => appendNpyAsync(path, ROW))),
        () => loadNpy(path).shape[0] === count,
        remove(path),
      ),
  ],
  'tensors converted': [
    5000,
    (path, count) => {
      saveSafetensors(`${path}.in`, tensors(count));
      const convert = () =>
        saveModel(path, openTensors(`${path}.in`), { dtype: 'float16', maxShardBytes: 2 ** 20 });
      return awaited(
        'saveModel',
        convert,
        () => openTensors(path).names.length === count,
        remove(path),
      );
    },
  ],
  'tensors from a Blob': [
    2000,
    (path, count) => {
      saveSafetensors(path, tensors(count));
      const blob = new Blob([readFileSync(path)]);
      async function getAll() {
        const file = await openTensorsAsync(blob);
        return Promise.all(file.names.map((name) => file.getAsync(name)));
      }
      return awaited(
        'getAsync',
        getAll,
        (views) => views[count - 1].equals(ROW),
        (views) => views.map((view) => view.close()),
      );
    },
  ],
};

/** One for each kind of work. */
export function growthJobs({ quick }) {
  return Object.entries(WORKS).map(([work, [usual, idiomOf]]) => {
    const count = quick ? usual / 20 : usual;
    const entrantsOf = (pathOf) => ({
      few: [idiomOf(pathOf('few'), count)],
      'ten times': [idiomOf(pathOf('many'), 10 * count)],
    });
    return {
      id: `growth/${work.replaceAll(' ', '-')}`,
      suite: 'growth',
      name: `${usual} ${work}`,
      run: () =>
        inFolder(async (pathOf) => ({
          timings: await race(entrantsOf(pathOf), filePace(quick, 5)),
        })),
    };
  });
}
