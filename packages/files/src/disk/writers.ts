/** Names the thread that writes a draft, so that another process can tell when it has gone. */

import { fs, hashes, system, thisProcess } from './node.js';
import { codeOf } from './paths.js';

/** A thread, in a place where process ids have one meaning. */
interface Writer {
  place: string;
  pid: number;
  /** Linux's id for it, and when it started; both 0 elsewhere. */
  thread: number;
  start: number;
}

/** When a thread started, from Linux's table; `undefined` if it has ended. */
function startOf(pid: number, thread: number): number | undefined {
  try {
    const line = fs().readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8');
    const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : Number(fields[19]);
  } catch (error) {
    // The table may hide a whole process that is there.
    if (codeOf(error) === 'ENOENT' && fs().existsSync(`/proc/${pid}`)) return undefined;
    throw error;
  }
}

function placeOf(...facts: string[]): string {
  return hashes().hash('sha256', facts.join('\n')).slice(0, 16);
}

function identify(): Writer {
  const { pid, platform } = thisProcess();
  try {
    const host = system().hostname();
    if (platform !== 'linux') return { place: placeOf(platform, host), pid, thread: 0, start: 0 };
    const [listedPid, , thread] = fs().readlinkSync('/proc/thread-self').split('/').map(Number);
    const start = listedPid === pid ? startOf(pid, thread) : undefined;
    const boot = fs().readFileSync('/proc/sys/kernel/random/boot_id', 'utf8');
    const place = placeOf(host, boot, fs().readlinkSync('/proc/self/ns/pid'));
    if (start !== undefined) return { place, pid, thread, start };
  } catch {
    // A sandbox may have no /proc.
  }
  return { place: placeOf(crypto.randomUUID()), pid, thread: 0, start: 0 };
}

let self: Writer | undefined;

/** This thread, as a part of a file's name. */
export function ownMark(): string {
  self ??= identify();
  return [self.place, self.pid, self.thread, self.start].join('-');
}

/** Whether the thread of that mark runs; `undefined` if it cannot be seen, as in another container. */
export function isRunning(mark: string): boolean | undefined {
  self ??= identify();
  const [place, ...numbers] = mark.split('-');
  const [pid, thread, start] = numbers.map(Number);
  if (place !== self.place || !(pid > 0)) return undefined;
  try {
    thisProcess().kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === 'ESRCH') return false;
  }
  try {
    return thread === 0 || startOf(pid, thread) === start;
  } catch {
    return undefined;
  }
}
