// Two installs both use Python, up to an exit of the kind that the last argument names.
import { createRequire } from 'node:module';
import { join } from 'node:path';

const [ending, isBusy] = process.argv.slice(4);
const copies = process.argv.slice(2, 4).map((at) => createRequire(join(at, 'main.js'))('strided'));
globalThis.held = copies.map(({ startPython, StridedMemoryView }, at) => {
  const py = startPython();
  const array = py.import('numpy').ones(9);
  py.exec(`import atexit; atexit.register(print, 'handler ${at}')`, { kept: new Int8Array(4) });
  process.on('exit', () => console.log(`listener ${at}`, array.item(0)));
  if (isBusy) py.callAsync(py.eval('exec'), ['while True: pass', {}]).catch(() => {});
  return [array, StridedMemoryView.from(array), StridedMemoryView.from(array).__dlpack__()];
});
if (ending === 'exit') process.exit(0);
if (ending === 'throw') throw new Error('uncaught');
