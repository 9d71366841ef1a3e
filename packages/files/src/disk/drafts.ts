/** The hidden files that saves write first, and the removal of those that are left behind. */

import { type Steps, step } from '@strided/layout/internal';
import { fs, paths, thisProcess } from './node.js';
import { isRunning, ownMark } from './writers.js';

const DRAFT = /^\.strided-([\da-f-]{30,})\.tmp$/;

/** A file that was replaced, and that Windows could not remove while it was mapped. */
const DISCARDED = /^\.strided-[\da-f-]{36}\.old$/;

/** A draft whose writer cannot be seen is abandoned if nothing was written to it for this long. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

/** A folder of this many files is not listed by every save. */
const MANY_FILES = 256;
/** It rests for this long a file, so that listing takes about a hundredth of the time. */
const REST_MS = 0.1;
const MOST_RESTING = 1024;

/** When each such folder is next listed. */
const resting: Map<string, number> = /* @__PURE__ */ new Map();
const own: Set<string> = /* @__PURE__ */ new Set();

function remove(draft: string): void {
  try {
    fs().unlinkSync(draft);
  } catch {
    // It was renamed or never made, or else a later save removes it.
  }
}

function removeOwn(): void {
  own.forEach(remove);
}

/** Removes a file, or hides it for a later save to remove. Windows keeps the name of one that is open. */
export function discard(path: string): void {
  const hidden = paths().join(paths().dirname(path), `.strided-${crypto.randomUUID()}.old`);
  fs().renameSync(path, hidden);
  remove(hidden);
}

/** Lets `use` name drafts. Those that are there when it ends, or the process exits, are removed. */
export function* withDrafts(
  folder: string,
  use: (newDraft: () => string) => Steps<void>,
): Steps<void> {
  const drafts: string[] = [];
  function newDraft(): string {
    const draft = paths().join(
      folder,
      `.strided-${ownMark()}-${crypto.randomUUID().slice(-12)}.tmp`,
    );
    if (own.add(draft).size === 1) thisProcess().on('exit', removeOwn);
    drafts.push(draft);
    return draft;
  }
  yield* sweepDrafts(folder);
  try {
    yield* use(newDraft);
  } finally {
    for (const draft of drafts) {
      if (fs().existsSync(draft)) remove(draft);
      own.delete(draft);
    }
    if (own.size === 0) thisProcess().off('exit', removeOwn);
  }
}

function* removeIfAbandoned(draft: string, mark: string): Steps<void> {
  try {
    if (isRunning(mark) ?? Date.now() - fs().lstatSync(draft).mtimeMs < ABANDONED_MS) return;
    yield* step(
      () => fs().unlinkSync(draft),
      () => fs().promises.unlink(draft),
    );
  } catch {
    // Another save has removed it, or it is another user's.
  }
}

/** Removes the drafts of savers that were killed. */
function* sweepDrafts(folder: string): Steps<void> {
  if (performance.now() < (resting.get(folder) ?? 0)) return;
  if (resting.size >= MOST_RESTING) resting.clear();
  resting.set(folder, Number.POSITIVE_INFINITY);
  let names: string[] = [];
  try {
    names = yield* step(
      () => fs().readdirSync(folder),
      () => fs().promises.readdir(folder),
    );
  } catch {
    // A folder may take files, and yet not be listed.
  }
  if (names.length < MANY_FILES) resting.delete(folder);
  else resting.set(folder, performance.now() + names.length * REST_MS);
  for (const name of names) {
    if (DISCARDED.test(name)) remove(paths().join(folder, name));
    const mark = DRAFT.exec(name)?.[1];
    const draft = mark && paths().join(folder, name);
    if (draft && !own.has(draft)) yield* removeIfAbandoned(draft, mark);
  }
}
