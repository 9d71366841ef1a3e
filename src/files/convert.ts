/** `strided convert`: the tensors of any file that can be read, in a format that can be written. */

import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { extname } from 'node:path';
import {
  type ModelOptions,
  type OnProgress,
  saveModelAsync,
  saveNpyAsync,
  saveNpzAsync,
  saveSafetensorsAsync,
  type TensorFile,
} from '@strided/files';
import { StridedError } from '@strided/layout';
import type { SingleBar } from 'cli-progress';
import { inert, shown, sizeText, totalText, UsageError } from '../terminal.js';
import { copyCompanions } from './companions.js';
import { listingOf } from './inspect.js';
import { isUrl, openNamed } from './open.js';

type Save = (path: string, file: TensorFile, options: ModelOptions) => Promise<void>;

const SAVES: Record<string, Save> = {
  '.npy': saveNpyAsync,
  '.npz': saveNpzAsync,
  '.safetensors': saveSafetensorsAsync,
};

/** Names that look like a file's, which would be a surprise as that of a folder. */
const NOT_WRITTEN = /^\.(gguf|bin|pt|pth|ckpt|json|onnx|h5)$/;

/** What the command line gives. */
export interface Conversion {
  from: string;
  to: string;
  dtype?: string;
  maxShardSize?: string;
  skipsUnreadable: boolean;
  headers: string[];
}

/** As in Transformers, a GB is 10^9 bytes, and a GiB is 2^30. */
function bytesOf(text: string): number {
  const [, number, prefix = '', binary] =
    /^(\d+(?:\.\d+)?) ?(?:([KMGT])(i)?)?B?$/i.exec(text) ?? [];
  const bytes = Math.floor(
    Number(number) * (binary ? 1024 : 1000) ** ' KMGT'.indexOf(prefix.toUpperCase()),
  );
  if (bytes >= 1) return bytes;
  throw new UsageError(`--max-shard-size takes a size such as 2GB or 500MiB, got '${text}'`);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // The save says what is wrong with the path.
    return false;
  }
}

function saveFor({ to, maxShardSize }: Conversion): Save {
  if (isUrl(to)) throw new UsageError('convert writes to a path, not to a URL');
  const ending = isFolder(to) || /[/\\]$/.test(to) ? '' : extname(to).toLowerCase();
  if (NOT_WRITTEN.test(ending))
    throw new UsageError(
      `convert writes no ${ending} files; name a folder, or a .safetensors, .npz or .npy file`,
    );
  if (!(ending in SAVES)) return saveModelAsync;
  if (maxShardSize === undefined) return SAVES[ending];
  throw new UsageError('shards go in a folder; name one, or leave out --max-shard-size');
}

/** Nothing is left out unless the user has said so. */
function readableNames(file: TensorFile, skipsUnreadable: boolean): string[] {
  const rows = listingOf(file).tensors;
  const errors = rows.flatMap((row) => ('error' in row ? [row.error] : []));
  if (errors.length > 0 && !skipsUnreadable) {
    const others = errors.length > 1 ? `, and ${errors.length - 1} more` : '';
    throw new StridedError(
      'ERR_FORMAT',
      `${errors[0]}\nTo leave this out${others}, add --skip-unreadable`,
    );
  }
  for (const error of errors) console.error(`Left out: ${inert(error)}`);
  return rows.filter((row) => !('error' in row)).map(({ name }) => name);
}

/** Runs `work`, with a bar on a terminal. It gives the bytes that were saved. */
async function withProgress(work: (onProgress: OnProgress) => Promise<void>): Promise<number> {
  const library = process.stderr.isTTY ? (await import('cli-progress')).default : undefined;
  const bar: SingleBar | undefined =
    library &&
    new library.SingleBar({
      format: '[{bar}] {percentage}%  {value} of {total}  {eta_formatted} left',
      formatValue: (value, _, kind) =>
        kind === 'value' || kind === 'total' ? sizeText(value) : String(value),
      barsize: 30,
      linewrap: true,
    });
  let saved: number | undefined;
  try {
    await work(({ loaded, total }) => {
      if (saved === undefined) bar?.start(total, loaded);
      bar?.update(loaded);
      saved = loaded;
    });
  } finally {
    bar?.stop();
  }
  return saved ?? 0;
}

/** Converts, and says what it has written. */
export async function convert(conversion: Conversion): Promise<void> {
  const { from, to, dtype, maxShardSize } = conversion;
  const save = saveFor(conversion);
  const sharding = maxShardSize === undefined ? {} : { maxShardBytes: bytesOf(maxShardSize) };
  // An exit removes the drafts, which being killed would not.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  using file = await openNamed(from, conversion.headers);
  const names = readableNames(file, conversion.skipsUnreadable);
  if (names.length === 0) throw new StridedError('ERR_FORMAT', 'there are no tensors to convert');
  const bytes = await withProgress((onProgress) =>
    save(to, file, { dtype, names, onProgress, ...sharding }),
  );
  console.log(inert(`Wrote ${totalText(names.length, bytes)}, to ${shown(to)}`));
  if (save !== saveModelAsync || isUrl(from)) return;
  const { copied, kept } = copyCompanions(from, to);
  if (copied.length > 0) console.log(`Copied ${copied.join(', ')}`);
  if (kept.length > 0)
    console.error(`Kept the ${kept.join(', ')} that the folder had, unlike the model's own`);
}
