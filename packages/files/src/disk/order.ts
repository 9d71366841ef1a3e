/** Makes the saves to one file take effect in the order of their calls, however its path is spelt. */

import { type Steps, step } from '@strided/layout/internal';
import { fs, paths } from './node.js';

/** The file that a save replaces. */
export interface Target {
  /** Absolute, and with no links in it. */
  path: string;
  /** The same for every path that leads there. */
  key: string;
}

/** The saves to one target that have not ended. */
interface Queue {
  calls: number;
  unfinished: number;
  /** The number of the latest call that has saved. */
  saved: number;
  /** Settles when all of the async ones have ended. */
  drained: Promise<void>;
}

const queues: Map<string, Queue> = /* @__PURE__ */ new Map();

/** Follows links to the end, even to a file that is not there yet, so that a link stays one. */
export function targetOf(path: string): Target {
  const { statSync, lstatSync, readlinkSync, realpathSync } = fs();
  const { basename, dirname, isAbsolute, join, sep } = paths();
  const old = statSync(path, { throwIfNoEntry: false });
  if (old?.isFile() === false) {
    const absolute = isAbsolute(path) ? path : `${paths().resolve()}${sep}${path}`;
    return { path: absolute, key: `${old.dev} ${old.ino}` };
  }
  const known = old === undefined ? path : realpathSync.native(path);
  const folder = realpathSync.native(dirname(known));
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
 * Runs an async save after those that were called before it. A synchronous one cannot wait, and overtakes
 * them; once it has saved, `isOvertaken` tells them to leave the file alone.
 */
export function* inTurn(
  { key }: Target,
  save: (isOvertaken: () => boolean) => Steps<void>,
): Steps<void> {
  const queue = queues.get(key) ?? {
    calls: 0,
    unfinished: 0,
    saved: 0,
    drained: Promise.resolve(),
  };
  queues.set(key, queue);
  const call = ++queue.calls;
  queue.unfinished++;
  let end = (): void => {};
  try {
    yield* step(
      () => {},
      () => {
        const earlier = queue.drained;
        queue.drained = new Promise((resolve) => {
          end = resolve;
        });
        return earlier;
      },
    );
    yield* save(() => queue.saved > call);
    queue.saved = Math.max(queue.saved, call);
  } finally {
    if (--queue.unfinished === 0) queues.delete(key);
    end();
  }
}

/** Lets an async read wait for the saves that were called before it. Gives the path to read then. */
export function* afterSaves(path: string): Steps<string> {
  if (queues.size === 0) return path;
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
