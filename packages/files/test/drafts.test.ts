// A save's draft does not outlast it for long, and is never taken from a saver that lives.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs, { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { loadNpy, saveNpy, saveNpyAsync } from '@strided/files';
import { expect, onTestFinished, test, vi } from 'vitest';
import { root, runSource } from '../../../test/support/child.js';
import { linuxTest } from '../../../test/support/declared.js';
import { isLinux } from '../../../test/support/platform.mjs';
import { newDirectory } from './support.js';

const drafts = (folder) => readdirSync(folder).filter((name) => name.startsWith('.'));
const saveThere = (folder) => saveNpy(join(folder, 'other.npy'), Uint8Array.of(1));

/** Starts a save, and runs `then` once its draft is there. */
const saver = (folder, then) => `
  const { readdirSync, readSync, writeSync } = await import('node:fs');
  const { saveNpyAsync } = await import('strided');
  saveNpyAsync(${JSON.stringify(join(folder, 'a.npy'))}, new Uint8Array(2 ** 20).fill(7));
  while (readdirSync(${JSON.stringify(folder)}).length === 0) await new Promise(setImmediate);
  ${then};`;

/** A process that stays in the middle of a save until its input ends. */
async function startSaver(folder, prefix = []) {
  const source = saver(folder, "writeSync(1, 'saving'); readSync(0, Buffer.alloc(1))");
  const [command, ...args] = [...prefix, process.execPath, '--input-type=module', '-e', source];
  const child = spawn(command, args, { cwd: root, stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

function age(path, days) {
  const then = new Date(Date.now() - days * 24 * 3600 * 1000);
  utimesSync(path, then, then);
}

test.each(['process.exit()', "process.on('exit', () => { process.exitCode = 0; }); throw 1"])(
  'a draft is removed when the program ends by %s',
  async (ending) => {
    const folder = newDirectory();
    await runSource(saver(folder, ending));
    expect(readdirSync(folder)).toEqual([]);
  },
);

test.each([saveNpy, saveNpyAsync])("a killed saver's draft is removed by %o", async (save) => {
  const folder = newDirectory();
  const child = await startSaver(folder);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(drafts(folder)).toHaveLength(1);
  await save(join(folder, 'other.npy'), Uint8Array.of(1));
  expect(readdirSync(folder)).toEqual(['other.npy']);
});

const CONTAINERS = [
  ['container', ['unshare', '--map-root-user', '--pid', '--kill-child', '--mount-proc'], 0],
  ['container that has the /proc of its host', ['unshare', '-r', '--pid', '--kill-child'], 0],
];

test.each([['process, however slow', [], 9], ...(isLinux ? CONTAINERS : [])])(
  'the draft of a saver in another %s is left to it',
  async (_, prefix, days) => {
    const folder = newDirectory();
    const child = await startSaver(folder, prefix);
    age(join(folder, drafts(folder)[0]), days);
    saveThere(folder);
    child.stdin.end();
    expect(await once(child, 'exit')).toEqual([0, null]);
    expect([loadNpy(join(folder, 'a.npy')).get(-1), drafts(folder)]).toEqual([7, []]);
  },
);

linuxTest("a worker's draft is left while it runs, and removed once it is terminated", async () => {
  const folder = newDirectory();
  const wait = `require('node:worker_threads').parentPort.postMessage('saving');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0)`;
  const source = saver(folder, wait).replaceAll('await import', 'require');
  const worker = new Worker(`(async () => { ${source} })()`, { eval: true });
  await once(worker, 'message');
  saveThere(folder);
  expect(drafts(folder)).toHaveLength(1);
  await worker.terminate();
  saveThere(folder);
  expect(drafts(folder)).toEqual([]);
});

test('a draft whose saver cannot be seen is removed after a day, and no other file is', () => {
  const folder = newDirectory();
  const [old, recent] = [0, 1].map(() => `.strided-${randomUUID()}.tmp`);
  for (const [name, days] of Object.entries({ [old]: 2, [recent]: 0.5, '.strided-notes.tmp': 2 })) {
    writeFileSync(join(folder, name), '');
    age(join(folder, name), days);
  }
  saveThere(folder);
  expect(drafts(folder).sort()).toEqual([recent, '.strided-notes.tmp']);
});

test('a crowded folder is not listed by every save, and no exit listener is left', () => {
  const [folder, listeners] = [newDirectory(), process.listenerCount('exit')];
  for (let i = 0; i < 1000; i++) writeFileSync(join(folder, `${i}`), '');
  using listing = vi.spyOn(fs, 'readdirSync');
  using clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  for (let i = 0; i < 5; i++) saveThere(folder);
  expect(listing).toHaveBeenCalledTimes(1);
  clock.mockReturnValue(1000);
  saveThere(folder);
  expect([listing.mock.calls.length, process.listenerCount('exit')]).toEqual([2, listeners]);
});
