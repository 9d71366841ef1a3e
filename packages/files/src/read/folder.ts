/** Finds the model in a folder. */

import { describe, type Steps, StridedError } from '@strided/layout/internal';
import { inputOfFile } from '../disk/input.js';
import { fs, paths } from '../disk/node.js';
import { attempt, codeOf } from '../disk/paths.js';
import { quoted } from '../errors.js';
import type { Format } from '../format.js';
import { FORMATS } from '../formats.js';
import { indexAt } from './disk-shards.js';
import { modelOver } from './model.js';

const INDEX = '.index.json';

/** As Transformers names one of two or more, before the ending. */
const SHARD = /-\d+-of-(?!0*1\.)\d+(?=\.[^.]*$)/;

function refuse(folder: string, what: string): StridedError {
  return new StridedError('ERR_FORMAT', `the folder ${quoted(folder)} has ${what}`);
}

/** The name of the model's whole file, to which that of its index adds an ending. */
function modelAmong(names: string[], folder: string, format: Format): string | undefined {
  const isOne = (name: string): boolean => format.endings.some((ending) => name.endsWith(ending));
  const indexed = names
    .filter((name) => name.endsWith(INDEX))
    .map((name) => name.slice(0, -INDEX.length))
    .filter(isOne);
  const usual = format.modelName as string;
  if (indexed.includes(usual) || names.includes(usual)) return usual;
  const found = indexed.length > 0 ? indexed : names.filter(isOne);
  const shard = indexed.length === 0 && found.find((name) => SHARD.test(name));
  if (shard) {
    const index = `${shard.replace(SHARD, '')}${INDEX}`;
    throw refuse(
      folder,
      `shards of a model, such as ${quoted(shard)}, but no index; fetch ${quoted(index)} too, or name one file`,
    );
  }
  if (found.length <= 1) return found[0];
  const listed = indexed.length > 0 ? found.map((name) => `${name}${INDEX}`) : found;
  throw refuse(folder, `several models, ${describe(listed)}; name one, or their index`);
}

/** Whether these files are all there, and whole. */
function* areComplete(files: string[], format: Format): Steps<boolean> {
  try {
    for (const file of files) (yield* modelOver(yield* inputOfFile(file), format)).close();
    return files.length > 0;
  } catch (error) {
    if (!(error instanceof StridedError)) throw error;
    if (error.code === 'ERR_FORMAT' || (error.cause && codeOf(error.cause) === 'ENOENT'))
      return false;
    throw error;
  }
}

/** A model that was saved both sharded and whole leaves both, of which the complete one counts. */
function* wholeOrIndex(folder: string, name: string, format: Format): Steps<string> {
  const [whole, index] = [name, `${name}${INDEX}`].map((each) => paths().join(folder, each));
  const names = [...new Set((yield* indexAt(index)).tensors.values())];
  const shards = names.map((each) => paths().join(folder, each));
  if (names.includes(name)) return index;
  if (!(yield* areComplete([whole], format)))
    return shards.some((shard) => fs().existsSync(shard)) ? index : whole;
  if (!(yield* areComplete(shards, format))) return whole;
  throw refuse(
    folder,
    `two complete models, ${quoted(name)} and the shards of ${quoted(`${name}${INDEX}`)}; name one, or delete the older`,
  );
}

/** The path itself, or for a folder, that of its model's index or only file. */
export function* modelPathOf(path: string, wanted?: Format): Steps<string> {
  if (!attempt('open', path, () => fs().statSync(path)).isDirectory()) return path;
  const names = attempt('list', path, () => fs().readdirSync(path)).filter(
    (name) => !name.startsWith('.'),
  );
  const formats = wanted ? [wanted] : FORMATS.filter(({ modelName }) => modelName !== undefined);
  for (const format of formats) {
    const name = modelAmong(names, path, format);
    if (name === undefined) continue;
    const present = [name, `${name}${INDEX}`].filter((each) => names.includes(each));
    return present.length === 1
      ? paths().join(path, present[0])
      : yield* wholeOrIndex(path, name, format);
  }
  throw refuse(path, `no ${formats.map(({ endings }) => endings[0]).join(' or ')} file or index`);
}
