/** Finds the model in a folder. */

import { describe, StridedError } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { readIndex } from './model-index.js';
import { fs, paths } from './node.js';
import { attempt } from './paths.js';

const INDEX = '.index.json';
const USUAL = 'model.safetensors';

/** As Transformers names one of two or more. */
const SHARD = /-\d+-of-(?!0*1\.)\d+\.safetensors$/;

function refuse(folder: string, what: string): StridedError {
  return new StridedError('ERR_FORMAT', `the folder ${quoted(folder)} has ${what}`);
}

/** The name of the model's whole file, to which that of its index adds an ending. */
function modelAmong(names: string[], folder: string): string {
  const indexed = names
    .filter((name) => name.endsWith(`.safetensors${INDEX}`))
    .map((name) => name.slice(0, -INDEX.length));
  if (indexed.includes(USUAL) || names.includes(USUAL)) return USUAL;
  const found =
    indexed.length > 0 ? indexed : names.filter((name) => name.endsWith('.safetensors'));
  if (found.length === 0) throw refuse(folder, 'no .safetensors file or index');
  const shard = indexed.length === 0 && found.find((name) => SHARD.test(name));
  if (shard) {
    const index = `${shard.replace(SHARD, '.safetensors')}${INDEX}`;
    throw refuse(
      folder,
      `shards of a model, such as ${quoted(shard)}, but no index; fetch ${quoted(index)} too, or name one file`,
    );
  }
  if (found.length === 1) return found[0];
  const listed = indexed.length > 0 ? found.map((name) => `${name}${INDEX}`) : found;
  throw refuse(folder, `several models, ${describe(listed)}; name one, or their index`);
}

/**
 * The path itself, or for a folder, that of its model's index or only file. A model that was saved both
 * sharded and whole leaves both, of which the complete one counts.
 */
export function modelPathOf(path: string, isComplete: (file: string) => boolean): string {
  if (!attempt('open', path, () => fs().statSync(path)).isDirectory()) return path;
  const names = attempt('list', path, () => fs().readdirSync(path)).filter(
    (name) => !name.startsWith('.'),
  );
  const name = modelAmong(names, path);
  const [whole, index] = [name, `${name}${INDEX}`].map((each) => paths().join(path, each));
  if (!names.includes(`${name}${INDEX}`)) return whole;
  if (!names.includes(name)) return index;
  const shards = [...new Set(readIndex(index).shardPaths.values())];
  if (shards.includes(paths().resolve(whole))) return index;
  if (!isComplete(whole)) return shards.some((shard) => fs().existsSync(shard)) ? index : whole;
  if (shards.length === 0 || !shards.every(isComplete)) return whole;
  throw refuse(
    path,
    `two complete models, ${quoted(name)} and the shards of ${quoted(`${name}${INDEX}`)}; name one, or delete the older`,
  );
}
