/** A model whose tensors are spread over several safetensors files, which an index names. */

import { describe, StridedError } from '@strided/layout/internal';
import { malformed, pastLimit, quoted } from '../errors.js';
import { encoding } from '../libraries.js';
import { LONGEST_DIRECTORY } from '../limits.js';
import { isJsonObject, parseObject } from '../safetensors/json.js';
import { refuseKnownMistake } from '../signature.js';
import { bytesAt } from '../source.js';
import type { Stored } from '../stored.js';
import type { Contents } from '../tensor-file.js';
import { fs, paths } from './node.js';
import { attempt } from './paths.js';
import { sourceOfFile } from './source.js';

/** The path itself, or for a folder, that of its model's index or only file. */
export function modelPathOf(path: string): string {
  if (!attempt('open', path, () => fs().statSync(path)).isDirectory()) return path;
  const names = attempt('list', path, () => fs().readdirSync(path)).filter(
    (name) => !name.startsWith('.'),
  );
  const usual = ['model.safetensors.index.json', 'model.safetensors'].find((name) =>
    names.includes(name),
  );
  const indexes = names.filter((name) => name.endsWith('.safetensors.index.json'));
  const found = usual
    ? [usual]
    : indexes.length > 0
      ? indexes
      : names.filter((name) => name.endsWith('.safetensors'));
  if (found.length === 1) return paths().join(path, found[0]);
  const what =
    found.length === 0
      ? 'no .safetensors file or index'
      : `several models, ${describe(found)}; name one, or their index`;
  throw new StridedError('ERR_FORMAT', `the folder ${quoted(path)} has ${what}`);
}

function readIndex(path: string): Record<string, unknown> {
  const source = sourceOfFile(path, false);
  try {
    if (source.size > LONGEST_DIRECTORY)
      throw pastLimit(source.label, 'in all', `${LONGEST_DIRECTORY} bytes of index`);
    refuseKnownMistake(source, 'an index');
    const text = encoding().legacyHookDecode(bytesAt(source, 0, source.size, 'its text'), 'utf-8');
    return parseObject(text, source.label, 'as an index');
  } finally {
    source.close();
  }
}

/** The name's parts, if they stay within a folder on any system. A link there may lead anywhere. */
function partsOfShard(name: unknown): string[] | undefined {
  const parts = typeof name === 'string' ? name.split(/[/\\]/) : [''];
  return parts.every((part) => part !== '' && part !== '..' && !/[:\0]/.test(part))
    ? parts
    : undefined;
}

/** Each shard is opened on first need, so a model that is partly downloaded can be read in part. */
export function shardedContents(path: string, open: (path: string) => Contents): Contents {
  const label = quoted(path);
  const { weight_map: shardNames, metadata } = readIndex(path);
  if (!isJsonObject(shardNames))
    throw malformed(label, 'as an index', 'expected an object named weight_map');
  const folder = paths().resolve(path, '..');
  const shardPaths = new Map<unknown, string>();
  const shards = new Map<string, Contents>();
  const find = (name: string, shardPath: string): Stored => {
    const shard = shards.get(shardPath) ?? open(shardPath);
    shards.set(shardPath, shard);
    const found = shard.tensors.get(name);
    if (found !== undefined) return found();
    throw malformed(label, `at ${quoted(name)}`, `its shard ${shard.label} has no such tensor`);
  };

  const tensors = new Map<string, () => Stored>();
  for (const name of Object.keys(shardNames)) {
    const shardName = shardNames[name];
    if (!shardPaths.has(shardName)) {
      const parts = partsOfShard(shardName);
      if (parts === undefined)
        throw malformed(
          label,
          `at ${quoted(name)}`,
          `the shard ${describe(shardName)} is not a file within the index's folder`,
        );
      shardPaths.set(shardName, paths().join(folder, parts.join('/')));
    }
    const shardPath = shardPaths.get(shardName) as string;
    tensors.set(name, () => find(name, shardPath));
  }
  const facts = Object.entries(isJsonObject(metadata) ? metadata : {});
  return {
    label,
    tensors,
    metadata: Object.fromEntries(
      facts.map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
    ),
    close() {
      for (const shard of shards.values()) shard.close();
    },
  };
}
