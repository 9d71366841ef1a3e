// Ctrl-C stays Node's: it ends the process even inside a Python loop, and reaches a listener.
import assert from 'node:assert/strict';
import { again, python } from '../setup.mjs';

const spin = 'import asyncio, os, signal\nos.write(1, b"ready\\n")\nwhile True: pass';
const MODES = {
  default: () => python().exec(spin),
  // Removing the last listener leaves the signal at its default, which Python would claim.
  unlistened: () => {
    process.on('SIGINT', assert.fail).off('SIGINT', assert.fail);
    python().exec(spin);
  },
  listener: () => {
    const py = python();
    py.exec('import atexit; atexit.register(print, "atexit")');
    process.on('SIGINT', () => process.exit(130));
    py.callAsync(py.eval('exec'), [spin, {}]);
  },
};

if (process.argv[2] === undefined) {
  const interrupted = (mode) => again(import.meta.url, [mode], (child) => child.kill('SIGINT'));
  const killed = { code: null, signal: 'SIGINT', stdout: 'ready\n', stderr: '' };
  const handled = { code: 130, signal: null, stdout: 'ready\natexit\n', stderr: '' };
  assert.deepEqual(await Promise.all(Object.keys(MODES).map(interrupted)), [
    killed,
    killed,
    handled,
  ]);
} else {
  MODES[process.argv[2]]();
}
