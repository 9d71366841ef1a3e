// What the tests and the scenarios share. Plain JavaScript, so that any Node.js runs it as it is.
import { execFile } from 'node:child_process';
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { startPython } from '@strided/python';
import { venvPython } from '../../../scripts/lib/venv.mjs';
import { withPlainLines } from '../../../test/support/platform.mjs';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export const root = path('../../..');
export { venvPython };

/** The repository's Python, which can import the modules in python/. */
export function python() {
  const py = startPython({ executable: venvPython });
  const folders = py.import('sys').path;
  // Each worker comes here, and they share the list.
  if (folders.count(path('python')) === 0) folders.append(path('python'));
  return py;
}

setFlagsFromString('--expose-gc');
export const gc = runInNewContext('gc');

/** Collects both heaps, and lets the finalizers run, until nothing more can follow from it. */
export async function collect(py) {
  for (let round = 0; round < 5; round++) {
    gc();
    await turn();
    await turn();
    py.eval('__import__("gc").collect()');
  }
}

export const megabytes = () => process.memoryUsage.rss() / 1e6;

/** Runs this script again with arguments, and gives its exit and output. */
export function again(script, args, onOutput, flags = []) {
  return new Promise((resolve) => {
    const options = { timeout: 300_000, killSignal: 'SIGKILL' };
    const child = execFile(
      process.execPath,
      [...flags, fileURLToPath(script), ...args],
      options,
      (_, ...printed) => {
        const [stdout, stderr] = printed.map(withPlainLines);
        resolve({ code: child.exitCode, signal: child.signalCode, stdout, stderr });
      },
    );
    if (onOutput) child.stdout.once('data', () => onOutput(child));
  });
}

/** Runs each case in a process of its own, which must end cleanly and print nothing. */
export async function eachApart(script, cases, flags = []) {
  if (process.argv[2] !== undefined) return cases[process.argv[2]]();
  const failures = [];
  for (const name of Object.keys(cases)) {
    const { code, signal, stdout, stderr } = await again(script, [name], undefined, flags);
    const output = (stdout + stderr).slice(0, 2000);
    if (code !== 0 || output !== '')
      failures.push(`${name}: ended with ${signal ?? code}\n${output}`);
  }
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
}

/** What `action` throws. */
export function caught(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error(`${action} threw nothing`);
}

/** What `promise` rejects with. */
export function rejection(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`it was fulfilled, with ${value}`)),
    (error) => error,
  );
}

/** Waits until a Python expression is true. */
export async function until(py, expression, variables) {
  const deadline = Date.now() + 60_000;
  while (!py.eval(`bool(${expression})`, variables)) {
    if (Date.now() > deadline) throw new Error(`${expression} never became true`);
    await sleep(2);
  }
}
