// Exercises whichever Python is chosen by default, with only its standard library, and prints JSON.
import assert from 'node:assert/strict';
import { StridedMemoryView } from '@strided/memoryview';
import { inspectPython, startPython } from '@strided/python';
import { abortLoops } from './locks.mjs';

/** These lean on frames, profiling and asyncio, which change from one Python to the next. */
async function exerciseThreads(py) {
  py.exec(`
    async def doubled(function):
        for number in range(50):
            yield await function(number) + await function(number=number)
    def spin():
        while True:
            pass
  `);
  let sum = 0;
  for await (const item of py.eval('doubled')(async (x) => x.number ?? x)) sum += item;
  assert.equal(sum, 2450);
  const signal = AbortSignal.timeout(50);
  const sleeping = py.run(py.import('asyncio').sleep(1000), { signal });
  const calls = [py.callAsync(py.eval('spin'), [], { signal }), sleeping];
  await Promise.all(calls.map((call) => assert.rejects(call, { name: 'TimeoutError' })));
  assert.equal(await py.callAsync(py.eval('lambda f: f()'), [() => 1]), 1);
  await abortLoops(py, 60);
}

async function exercise(py) {
  py.exec('import array, hashlib, ssl, sys');
  const bytes = Buffer.from('abc');
  // These two use OpenSSL, of which Node.js has a copy of its own.
  assert.match(py.eval('hashlib.sha256(bytes).hexdigest()', { bytes }), /^ba7816bf8f01cfea/);
  assert.ok(py.eval('ssl.create_default_context().check_hostname'));
  const view = StridedMemoryView.from(await py.callAsync(py.eval('array.array'), ['h', [1, -2]]));
  assert.deepEqual(StridedMemoryView.from(py.eval('view', { view })).toArray(), [1, -2]);
  await exerciseThreads(py);
  py.exec(process.argv[2] ?? '');
  const [prefix, encoding] = py.eval('sys.prefix, sys.getfilesystemencoding()');
  return { version: py.version, prefix, encoding };
}

const report = inspectPython();
try {
  console.log(JSON.stringify({ report, ...(await exercise(startPython())) }));
} catch (error) {
  if (error.name !== 'StridedError') throw error;
  console.log(JSON.stringify({ report, code: error.code, message: error.message }));
}
