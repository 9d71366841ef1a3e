// Starting and ending Python on Windows, each time in a process of its own.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectories } from '../../../test/examples/support.js';
import { root, runSource } from '../../../test/support/child.js';
import { venvPython } from './setup.mjs';

const newDirectory = scratchDirectories();
const START = `const py = require('@strided/python').startPython({ executable: ${JSON.stringify(venvPython)} });`;
const WORKER = `
  import { once } from 'node:events';
  import { createRequire } from 'node:module';
  import { Worker } from 'node:worker_threads';
  const require = createRequire(import.meta.url);
  const inWorker = (source) => once(new Worker(source, { eval: true, execArgv: [] }), 'exit');`;

test('a worker starts the Python that it names, and the main thread joins it with no Python on the PATH', async () => {
  const source = `${WORKER}
    await inWorker(${JSON.stringify(`${START} py.exec('import numpy; total = numpy.arange(4).sum()');`)});
    console.log(require('@strided/python').startPython().eval('int(total)'));`;
  expect(await runSource(source, { env: { STRIDED_PYTHON: 'no-python' } })).toBe('6\n');
});

test('the files of a Python that only workers use are flushed, and a busy thread does not stop the exit', async () => {
  const path = join(newDirectory(), 'log');
  const code = `
    import threading
    file = open(path, 'w'); file.write('written')
    def spin():
        while True: pass
    threading.Thread(target=spin, daemon=True).start()`;
  const work = `${START} py.exec(${JSON.stringify(code)}, ${JSON.stringify({ path })});`;
  await runSource(`${WORKER} await inWorker(${JSON.stringify(work)});`);
  expect(readFileSync(path, 'utf8')).toBe('written');
});

test("multiprocessing's children are Python, with the environment's packages", async () => {
  const code = `import multiprocessing, numpy\nwith multiprocessing.Pool(1) as pool: print(pool.apply(numpy.sum, [[1, 2]]))`;
  expect(await runSource(`${WORKER} ${START} py.exec(${JSON.stringify(code)});`)).toBe('3\n');
});

test.each([
  // The status of Windows, and Wine's.
  ['ends the process', '', [0xc000013a, 0]],
  ['reaches a listener', "process.on('SIGINT', () => process.exit(130));", [130]],
])("Ctrl-C flushes Python's files, and %s", async (_, listen, statuses) => {
  const path = join(newDirectory(), 'log');
  const code = `
    import ctypes
    file = open(path, 'w'); file.write('written')
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    def interrupted():
        ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)
        while True: pass`;
  const source = `${listen} ${START}
    py.exec(${JSON.stringify(code)}, ${JSON.stringify({ path })});
    py.callAsync(py.eval('interrupted'));`;
  // A hidden child has a console of its own, so the event reaches no other process.
  const options = { cwd: root, windowsHide: true, timeout: 60_000 };
  const child = execFile(process.execPath, ['--input-type=commonjs', '-e', source], options);
  expect(statuses).toContain((await once(child, 'exit'))[0]);
  expect(readFileSync(path, 'utf8')).toBe('written');
});
