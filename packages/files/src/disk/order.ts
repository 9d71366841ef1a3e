/** Makes the saves and appends to one file take effect in the order of their calls, however its path is spelt. */

import { runNow, type Steps, step } from '@strided/layout/internal';
import { fs, paths } from './node.js';
import { realPath } from './paths.js';

/** The file that a save replaces. */
export interface Target {
  /** Absolute, and with no links in it. */
  path: string;
  /** The same for every path that leads there. */
  key: string;
}

/** Writes the file. It can be run anew. Once `isOvertaken`, it must leave the file alone. */
type Write = (isOvertaken: () => boolean) => Steps<void>;

/** One call that has not ended. */
interface Turn {
  readonly call: number;
  readonly write: Write;
  isRunning: boolean;
  /** Set once a synchronous append has done its work for it. */
  outcome?: { error?: unknown };
}

/** The calls for one target that have not ended. */
interface Queue {
  calls: number;
  unfinished: number;
  /** Those that a synchronous append must look at, in order. */
  readonly turns: Set<Turn>;
  /** The number of the latest call that has saved. */
  saved: number;
  /** Settles when all of the async ones have ended. */
  drained: Promise<void>;
}

const queues: Map<string, Queue> = /* @__PURE__ */ new Map();

/** Follows links to the end, even to a file that is not there yet, so that a link stays one. */
export function targetOf(path: string): Target {
  const { statSync, lstatSync, readlinkSync } = fs();
  const { basename, dirname, isAbsolute, join, sep } = paths();
  const old = statSync(path, { throwIfNoEntry: false });
  if (old?.isFile() === false) {
    const absolute = isAbsolute(path) ? path : `${paths().resolve()}${sep}${path}`;
    return { path: absolute, key: `${old.dev} ${old.ino}` };
  }
  const known = old === undefined ? path : realPath(path);
  const folder = realPath(dirname(known));
  if (old === undefined && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
    const link = readlinkSync(path);
    return targetOf(isAbsolute(link) ? link : `${folder}${sep}${link}`);
  }
  // With any slash that follows it, for which the save then fails.
  const name = known.slice(known.lastIndexOf(basename(known)));
  const { dev, ino } = statSync(folder, { bigint: true });
  // Some network drives number no file.
  return { path: join(folder, name), key: `${ino === 0n ? folder : `${dev} ${ino}`}${sep}${name}` };
}

/**
 * Does the work of the earlier calls now, since a synchronous append can neither wait for them nor come
 * first. One that is running then writes the same bytes to the same place again, which does no harm.
 */
function catchUp(queue: Queue, own: Turn): void {
  for (const turn of queue.turns) {
    if (turn === own) return;
    try {
      if (turn.outcome === undefined) runNow(turn.write(() => queue.saved > turn.call));
      turn.outcome ??= {};
    } catch (error) {
      turn.outcome = { error };
    }
    // Its bytes could still land on those of a later append.
    if ('error' in turn.outcome && turn.isRunning) throw turn.outcome.error;
    queue.turns.delete(turn);
  }
}

function* inQueue(queue: Queue, turn: Turn): Steps<void> {
  turn.isRunning = true;
  try {
    if (turn.outcome === undefined)
      yield* turn.write(() => turn.outcome !== undefined || queue.saved > turn.call);
  } catch (error) {
    if (turn.outcome === undefined) throw error;
  }
  if (turn.outcome && 'error' in turn.outcome) throw turn.outcome.error;
  queue.saved = Math.max(queue.saved, turn.call);
}

/**
 * Runs an async call after those that were made before it. A synchronous one that replaces the file
 * overtakes them, and one that appends does their work first.
 */
export function* inTurn(
  { key }: Target,
  effect: 'replaces' | 'appends',
  write: Write,
): Steps<void> {
  const queue = queues.get(key) ?? {
    calls: 0,
    unfinished: 0,
    turns: new Set(),
    saved: 0,
    drained: Promise.resolve(),
  };
  queues.set(key, queue);
  const turn: Turn = { call: ++queue.calls, write, isRunning: false };
  queue.unfinished++;
  queue.turns.add(turn);
  let end = (): void => {};
  try {
    yield* step(
      () => (effect === 'appends' ? catchUp(queue, turn) : undefined),
      () => {
        const earlier = queue.drained;
        queue.drained = new Promise((resolve) => {
          end = resolve;
        });
        return earlier;
      },
    );
    yield* inQueue(queue, turn);
  } finally {
    queue.turns.delete(turn);
    if (--queue.unfinished === 0) queues.delete(key);
    end();
  }
}

function* afterQueue(path: string): Steps<string> {
  let target: Target;
  try {
    target = targetOf(path);
  } catch {
    // Opening it will say why.
    return path;
  }
  const queue = queues.get(target.key);
  if (queue === undefined) return path;
  yield* step(
    () => {},
    () => queue.drained,
  );
  return target.path;
}

/**
 * Lets an async read wait for the saves that were called before it, to that path or to its model's
 * folder. Gives the path to read then.
 */
export function* afterSaves(path: string): Steps<string> {
  if (queues.size === 0) return path;
  const [folder, absolute] = [paths().dirname(path), yield* afterQueue(path)];
  yield* afterQueue(folder);
  return absolute;
}
