// Exercises whichever Python is chosen by default, with only its standard library, and prints JSON.
import assert from 'node:assert/strict';
import { StridedMemoryView } from '@strided/memoryview';
import { inspectPython, startPython } from '@strided/python';

async function exercise(py) {
  py.exec('import array, hashlib, ssl, sys');
  const bytes = Buffer.from('abc');
  // These two use OpenSSL, of which Node.js has a copy of its own.
  assert.match(py.eval('hashlib.sha256(bytes).hexdigest()', { bytes }), /^ba7816bf8f01cfea/);
  assert.ok(py.eval('ssl.create_default_context().check_hostname'));
  const view = StridedMemoryView.from(await py.callAsync(py.eval('array.array'), ['h', [1, -2]]));
  assert.deepEqual(StridedMemoryView.from(py.eval('view', { view })).toArray(), [1, -2]);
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
