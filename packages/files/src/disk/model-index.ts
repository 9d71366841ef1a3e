/** Reads the index of a sharded model. */

import { describe } from '@strided/layout/internal';
import { malformed, pastLimit, quoted } from '../errors.js';
import { LONGEST_INDEX, MOST_TENSORS } from '../limits.js';
import { isJsonObject, readObject } from '../safetensors/json.js';
import { refuseKnownMistake } from '../signature.js';
import { unchanged } from '../source.js';
import { paths } from './node.js';
import { sourceOfFile } from './source.js';

const PLACE = 'as an index';

/** What an index says. */
export interface Index {
  /** The absolute path of each tensor's shard. */
  shardPaths: Map<string, string>;
  metadata: Record<string, string>;
}

/** Python writes numbers that JSON lacks. As all of the metadata does, they become strings. */
function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    const stringOrNumber = /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g;
    return JSON.parse(text.replace(stringOrNumber, (number, string) => string ?? `"${number}"`));
  }
}

function readJson(path: string): Record<string, unknown> {
  const source = sourceOfFile(path, false);
  try {
    return unchanged(source, () => {
      refuseKnownMistake(source, 'an index');
      if (source.size > LONGEST_INDEX)
        throw pastLimit(source.label, PLACE, `${LONGEST_INDEX} bytes`);
      return readObject(source, 0, source.size, PLACE, parsePythonJson);
    });
  } finally {
    source.close();
  }
}

function stringsOf(metadata: unknown, label: string): Record<string, string> {
  const entries = Object.entries(isJsonObject(metadata) ? metadata : {});
  try {
    return Object.fromEntries(
      entries.map(([key, value]) => [
        key,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    );
  } catch {
    throw malformed(label, 'in its metadata', 'it is nested too deeply');
  }
}

/** The name's parts, if they stay within a folder on any system. A link there may lead anywhere. */
function partsOfShard(name: unknown): string[] | undefined {
  const parts = typeof name === 'string' ? name.split(/[/\\]/) : [''];
  return parts.every((part) => part !== '' && part !== '..' && !/[:\0]/.test(part))
    ? parts
    : undefined;
}

/** Reads and checks it. No shard is touched. */
export function readIndex(path: string): Index {
  const label = quoted(path);
  const { weight_map: shardNames, metadata } = readJson(path);
  if (!isJsonObject(shardNames))
    throw malformed(label, PLACE, 'expected an object named weight_map');
  const names = Object.keys(shardNames);
  if (names.length > MOST_TENSORS) throw pastLimit(label, PLACE, `${MOST_TENSORS} tensors`);
  const folder = paths().resolve(path, '..');
  const known = new Map<unknown, string>();
  const shardPaths = new Map<string, string>();
  for (const name of names) {
    const shardName = shardNames[name];
    if (!known.has(shardName)) {
      const parts = partsOfShard(shardName);
      if (parts === undefined)
        throw malformed(
          label,
          `at ${quoted(name)}`,
          `the shard ${describe(shardName)} is not a file within the index's folder`,
        );
      known.set(shardName, paths().join(folder, parts.join('/')));
    }
    shardPaths.set(name, known.get(shardName) as string);
  }
  return { shardPaths, metadata: stringsOf(metadata, label) };
}
