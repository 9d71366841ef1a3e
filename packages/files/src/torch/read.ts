/** Finds the tensors in a file that `torch.save` wrote. */

import type { Steps } from '@strided/layout/internal';
import { malformed, quoted } from '../errors.js';
import type { Contents, Format } from '../format.js';
import type { Input } from '../input.js';
import { startOf } from '../mistakes.js';
import { isZip } from '../zip/directory.js';
import { pickleEntryOf, readArchive } from './archive.js';
import { contentsOfPickle } from './names.js';
import { Call } from './pickle.js';
import { isPlainFile, readPlainFile } from './plain-file.js';
import { isTensorBuilder } from './tensor.js';
import { containerOf } from './values.js';

function* read(source: Input): Steps<Contents> {
  const [root, storages] = yield* (isZip(yield* startOf(source)) ? readArchive : readPlainFile)(
    source,
  );
  if (root instanceof Call && containerOf(root) === undefined && !isTensorBuilder(root)) {
    const cause = `it is one Python object, which needs ${quoted(root.name ?? 'a call', 120)}, and nothing in a checkpoint is run; save a model's state_dict() instead`;
    throw malformed(source.label, 'in its pickle', cause);
  }
  return yield* contentsOfPickle(source.label, root, storages);
}

/** PyTorch's checkpoints. Their header is at both ends, so each end is asked for generously. */
export const TORCH: Format = {
  name: 'a PyTorch checkpoint',
  opener: 'openTensors',
  endings: ['.pt', '.pth', '.bin', '.ckpt'],
  modelName: 'pytorch_model.bin',
  ahead: 720_000,
  *matches(start, source) {
    return isZip(start) ? (yield* pickleEntryOf(source)) !== undefined : isPlainFile(start);
  },
  read,
};
