/** Puts a model's drafts in the place of the last save. After every step, the folder has one whole save. */

import type { Steps } from '@strided/layout/internal';
import { closeDescriptor } from '../disk/descriptors.js';
import { withFolderLock } from '../disk/lock.js';
import { refuseIfMapped } from '../disk/mappings.js';
import { fs, paths } from '../disk/node.js';
import { removeFile, renameOver, untilUnlocked } from '../disk/rename.js';
import { holdIfLarge } from '../disk/replace.js';
import { INDEX, isOwnName, WHOLE } from './model-names.js';

/** The old files whose blocks are freed afterwards, which may wait for the disk. */
const MOST_HELD = 64;

/** The drafts of a sharded model. Each index names the shards by one of their two names. */
export interface ShardDrafts {
  shards: { draft: string; name: string; taggedName: string }[];
  index: string;
  taggedIndex: string;
}

/** The files in a folder that a save replaces or removes. */
export function ownFilesIn(folder: string): string[] {
  const entries = fs().readdirSync(folder, { withFileTypes: true });
  return entries
    .filter((entry) => isOwnName(entry.name) && !entry.isDirectory())
    .map(({ name }) => name);
}

/**
 * The old index may name files that new shards replace. So a first index names the shards by tags, while
 * links to them take the usual names. Where there are no links, the tags stay.
 */
function placeShards(
  at: (name: string) => string,
  drafts: ShardDrafts,
  hasIndex: boolean,
): string[] {
  const { shards, index, taggedIndex } = drafts;
  const place = (key: 'name' | 'taggedName', indexDraft: string): string[] => {
    for (const shard of shards) renameOver(shard.draft, at(shard[key]));
    renameOver(indexDraft, at(INDEX));
    removeFile(at(WHOLE));
    return [INDEX, ...shards.map((shard) => shard[key])];
  };
  if (!hasIndex) return place('name', index);
  const tagged = place('taggedName', taggedIndex);
  try {
    for (const { draft, taggedName } of shards) fs().linkSync(at(taggedName), draft);
  } catch {
    return tagged;
  }
  return place('name', index);
}

/** Every reader takes the whole file once the index has gone, so that goes before its shards. */
function placeWhole(at: (name: string) => string, draft: string): string[] {
  renameOver(draft, at(WHOLE));
  removeFile(at(INDEX));
  return [WHOLE];
}

/** It changes the folder before its first step, so that no other save of this thread can come between. */
function* swap(
  folder: string,
  drafts: string | ShardDrafts,
  isOvertaken: () => boolean,
): Steps<void> {
  if (isOvertaken()) return;
  const at = (name: string): string => paths().join(folder, name);
  const old = ownFilesIn(folder);
  for (const name of old) refuseIfMapped(at(name));
  const held = old
    .slice(0, MOST_HELD)
    .map((name) => holdIfLarge(at(name), fs().lstatSync(at(name))));
  try {
    const kept = new Set(
      typeof drafts === 'string'
        ? placeWhole(at, drafts)
        : placeShards(at, drafts, old.includes(INDEX)),
    );
    for (const name of ownFilesIn(folder)) if (!kept.has(name)) removeFile(at(name));
  } finally {
    for (const descriptor of held) if (descriptor !== undefined) yield* closeDescriptor(descriptor);
  }
}

/** `drafts` is that of the whole file, or those of the shards. */
export function* swapModel(
  folder: string,
  drafts: string | ShardDrafts,
  isOvertaken: () => boolean,
): Steps<void> {
  const all = typeof drafts === 'string' ? [drafts] : drafts.shards.map(({ draft }) => draft);
  yield* untilUnlocked([...all, ...ownFilesIn(folder).map((name) => paths().join(folder, name))]);
  yield* withFolderLock(folder, swap(folder, drafts, isOvertaken));
}
