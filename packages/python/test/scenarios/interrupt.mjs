// Ctrl-C stays Node's: it ends the process even inside Python, and reaches a listener. Python's open
// files are flushed either way.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isMainThread, Worker } from 'node:worker_threads';
import { again, python } from '../setup.mjs';

const [mode, path] = process.argv.slice(2);
const ready = 'import asyncio, os, signal\nos.write(1, b"ready\\n")';
const spin = `${ready}\nwhile True: pass`;

function writing() {
  const py = python();
  py.exec('file = open(path, "w"); file.write("written")', { path });
  return py;
}

const MODES = {
  default: () => writing().exec(spin),
  idle: () => {
    writing().exec(ready);
    setInterval(() => {}, 1000);
  },
  // Removing the last listener leaves the signal at its default, which Python would claim.
  unlistened: () => {
    process.on('SIGINT', assert.fail).off('SIGINT', assert.fail);
    writing().exec(spin);
  },
  'unlistened later': () => {
    const py = writing();
    process.on('SIGINT', assert.fail).off('SIGINT', assert.fail);
    py.exec(spin);
  },
  // As libraries do that clean up and then end the process by the signal.
  'sent again': () => {
    const alive = setInterval(() => {}, 1000);
    process.once('SIGINT', () => {
      clearInterval(alive);
      process.kill(process.pid, 'SIGINT');
    });
    writing().exec(ready);
  },
  'in a worker': () =>
    isMainThread
      ? once(new Worker(new URL(import.meta.url), { argv: [mode, path] }), 'exit')
      : writing().exec(spin),
  // Nothing can be flushed without the GIL, but the process still ends.
  'in native code': () => {
    const py = writing();
    py.exec(`import ctypes; file.flush(); libc = ctypes.PyDLL(None)`);
    py.exec(`${ready}\nwhile True: libc.sleep(1000)`);
  },
  listener: () => {
    process.on('SIGINT', () => process.exit(130));
    const py = writing();
    py.exec('import atexit; atexit.register(print, "atexit")');
    py.callAsync(py.eval('exec'), [spin, {}]);
  },
};

if (mode === undefined) {
  const folder = mkdtempSync(join(tmpdir(), 'strided-interrupt-'));
  const killed = { code: null, signal: 'SIGINT', stdout: 'ready\n', stderr: '' };
  const handled = { code: 130, signal: null, stdout: 'ready\natexit\n', stderr: '' };
  try {
    for (const name of Object.keys(MODES)) {
      const file = join(folder, name);
      const seen = await again(import.meta.url, [name, file], (child) => child.kill('SIGINT'));
      assert.deepEqual(seen, name === 'listener' ? handled : killed, name);
      assert.equal(readFileSync(file, 'utf8'), 'written', name);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
} else {
  MODES[mode]();
}
