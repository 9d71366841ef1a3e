/** The index of a sharded model, which names the file that has each tensor. */

import { describe, type Steps } from '@strided/layout/internal';
import { malformed, pastLimit, quoted } from '../errors.js';
import type { Input } from '../input.js';
import { LONGEST_INDEX, MOST_TENSORS } from '../limits.js';
import { refuseKnownMistake } from '../mistakes.js';
import { isJsonObject, readObject } from '../safetensors/json.js';
import type { Attribute } from '../types.js';

const PLACE = 'as an index';

/** What an index says. */
export interface Index {
  label: string;
  /** The path of each tensor's shard within the index's folder, with `/` between its parts. */
  tensors: Map<string, string>;
  attributes: Record<string, Attribute>;
  metadata: Record<string, string>;
}

/** Whether a path or a URL's path is that of an index. */
export function isIndexName(path: string): boolean {
  return /\.json$/i.test(path);
}

/** Python writes numbers that JSON lacks. They become strings. */
function parsePythonJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    const stringOrNumber = /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g;
    return JSON.parse(text.replace(stringOrNumber, (number, string) => string ?? `"${number}"`));
  }
}

function stringsOf(metadata: object, label: string): Record<string, string> {
  try {
    return Object.fromEntries(
      Object.entries(metadata).map(([key, value]) => [
        key,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    );
  } catch {
    throw malformed(label, 'in its metadata', 'it is nested too deeply');
  }
}

/** The name as a path, if that stays within a folder on any system. A link there may lead anywhere. */
function pathOfShard(name: unknown): string | undefined {
  const parts = typeof name === 'string' && name.isWellFormed() ? name.split(/[/\\]/) : [''];
  if (parts.some((part) => part === '' || part === '..' || /[:\0]/.test(part))) return undefined;
  return parts.filter((part) => part !== '.').join('/') || undefined;
}

/** Reads and checks it. No shard is touched. */
export function* readIndex(source: Input): Steps<Index> {
  const { label, size } = source;
  yield* refuseKnownMistake(source, 'an index');
  if (size > LONGEST_INDEX) throw pastLimit(label, PLACE, `${LONGEST_INDEX} bytes`);
  const json = yield* readObject(source, 0, size, PLACE, parsePythonJson);
  const shardNames = json.weight_map;
  if (!isJsonObject(shardNames))
    throw malformed(label, PLACE, 'expected an object named weight_map');
  const names = Object.keys(shardNames);
  if (names.length > MOST_TENSORS) throw pastLimit(label, PLACE, `${MOST_TENSORS} tensors`);
  const known = new Map<unknown, string>();
  const tensors = new Map<string, string>();
  for (const name of names) {
    const shardName = shardNames[name];
    const path = known.get(shardName) ?? pathOfShard(shardName);
    if (path === undefined) {
      const cause = `the shard ${describe(shardName)} is not a file within the index's folder`;
      throw malformed(label, `at ${quoted(name)}`, cause);
    }
    known.set(shardName, path);
    tensors.set(name, path);
  }
  const attributes = (isJsonObject(json.metadata) ? json.metadata : {}) as Index['attributes'];
  return { label, tensors, attributes, metadata: stringsOf(attributes, label) };
}
