// Strings, attributes, exceptions and thenables cross unchanged, from any realm.
import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { MemoryBuffer } from '@strided/buffer';
import { importDLPack } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { python } from '../setup.mjs';

const py = python();
py.exec(`
  import contextlib, ctypes, functools, os, types, numpy as np
  from unittest.mock import MagicMock, Mock
  def fail(kind, message): raise getattr(__builtins__, kind)(message)
`);
const same = py.eval('lambda value: value');

// Strings
for (const text of [
  '\udce9',
  '\ud800',
  'a\udc00\ud800😀',
  '\ufeffmark',
  '\ufffe',
  '\0',
  'é'.repeat(2e6),
  `${'x'.repeat(2e6)}\udce9`,
]) {
  assert.equal(same(text), text);
  assert.equal(await py.callAsync(same, [text]), text);
  assert.deepEqual(py.toJs(same({ [text]: [text] })), { [text]: [text] });
  const dict = py.eval('{}');
  dict[text] = 1;
  assert.deepEqual([dict[text], Object.keys(py.toJs(dict))], [1, [text]]);
}
const names = py.toJs(
  py.eval(
    '{name.decode(errors="surrogateescape"): list(name) for name in (b"caf\\xe9", b"caf\\xe8")}',
  ),
);
assert.equal(Object.keys(names).length, 2);
for (const [name, bytes] of Object.entries(names)) {
  assert.deepEqual(
    [...py.toJs(py.eval('lambda name: name.encode(errors="surrogateescape")')(name))],
    bytes,
  );
}
assert.throws(() => py.eval('fail')('OSError', '\udce9'), { message: /^OSError: \udce9/ });

// Integers, and containers of another realm
for (const big of [2n ** 64n, -(2n ** 64n) + 1n, 3n ** 5_000_000n, -(1n << 40_000_000n)]) {
  assert.ok(same(big) === big);
}
const foreign = runInNewContext('new Map([[1, new Set([2])], [3, new Uint8Array(1).buffer]])');
assert.equal(py.eval('lambda m: m[1] == {2} and len(m[3]) == 1')(foreign), true);

// A method stays the one that was read.
py.exec(`
  class Thing(list):
      def f(self): return 'original'
      @functools.lru_cache
      def cached(self): return 'original'
      @classmethod
      def made(cls): return 'original'
      __hash__ = object.__hash__
  patch = lambda *_: 'patch'
`);
const [Thing, patch] = py.eval('Thing, patch');
const thing = Thing();
for (const [object, name, expected] of [
  [thing, 'f', 'original'],
  [thing, 'cached', 'original'],
  [thing, '__len__', 0],
  [thing, 'clear', null],
  [Thing, 'made', 'original'],
]) {
  const saved = object[name];
  object[name] = patch;
  assert.deepEqual([saved(), object[name]()], [expected, 'patch']);
  object[name] = saved;
  assert.equal(object[name](), expected);
}
const other = Thing();
const early = other.f;
delete Thing.f;
assert.deepEqual([early(), other.f], ['original', undefined]);

// `with` waits for any thenable, but a Python object is none.
const logged = py.eval('contextlib.contextmanager(lambda log: (yield) or log.append("exit"))');
for (const promised of [
  runInNewContext('(promise) => Promise.resolve(promise)'),
  // biome-ignore lint/suspicious/noThenProperty: it is the point.
  (promise) => ({ then: (...handlers) => promise.then(...handlers) }),
]) {
  const log = py.eval('[]');
  await py.with(logged(log), () => promised(turn().then(() => log.append('body'))));
  assert.deepEqual(py.toJs(log), ['body', 'exit']);
}
const suppress = py.eval('functools.partial(contextlib.suppress, KeyError)');
assert.match(`${py.with(suppress(), () => py.eval('Mock()'))}`, /Mock/);

// Concurrent blocks each get their own exception, whichever ends first.
const failing = (kind, turns) =>
  py.with(suppress(), async () => {
    for (let count = 0; count < turns; count++) await turn();
    await py.callAsync(py.eval('fail'), [kind, 'late']);
  });
for (const [first, second] of [
  [1, 9],
  [9, 1],
  [1, 1],
]) {
  const outcomes = await Promise.allSettled([
    failing('KeyError', first),
    failing('OSError', second),
    failing('KeyError', second),
  ]);
  assert.deepEqual(
    outcomes.map(({ reason }) => reason?.pythonType),
    [undefined, 'OSError', undefined],
  );
}

// An attribute named `then` is only an attribute.
py.exec(`
  class Strict(dict):
      __getattr__ = dict.__getitem__
  class When:
      def then(self, *values): return sum(values)
`);
for (const kind of ['Mock', 'MagicMock', 'When', 'Strict']) {
  const make = py.eval(kind);
  const results = [
    await py.callAsync(make),
    await make(),
    await (async () => py.callAsync(make))(),
    await py.with(suppress(), () => py.callAsync(make)),
    ...(await Promise.all([py.callAsync(make), make()])),
  ];
  for (const result of results) assert.equal(py.eval('type')(result).__name__, kind);
}
assert.equal((await py.callAsync(py.eval('When'))).then(1, 2), 3);

// Another realm's errors keep their messages.
const foreignError = runInNewContext('(message) => new TypeError(message)');
const throwing = (message) => () => {
  throw foreignError(message);
};
const seen = py.eval('MagicMock(**{"__exit__.return_value": True})');
py.with(seen, throwing('in the body'));
assert.match(`${seen.__exit__.call_args}`, /RuntimeError\('in the body'\)/);
const old = {
  __dlpack_device__: () => [1, 0],
  __dlpack__: (options) => throwing(options.maxVersion ? 'keyword' : 'cause')(),
};
assert.throws(() => importDLPack(old), /failed: cause/);
const warnings = [];
process.emitWarning = (warning) => warnings.push(warning.message);
MemoryBuffer.fromHandle(0n, 0, { release: throwing('in release') }).close();
assert.match(warnings.join(), /failed: in release/);

// CuPy divides a negative stride as if it were unsigned.
py.exec(`
  def as_cupy_writes(array):
      capsule = array.__dlpack__()
      pointer = ctypes.pythonapi.PyCapsule_GetPointer
      pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
      strides = ctypes.POINTER(ctypes.c_uint64).from_address(pointer(capsule, b'dltensor') + 32)
      strides[0] = array.strides[0] % 2 ** 64 // array.itemsize
      return capsule
`);
for (const type of ['int16', 'float32', 'float64']) {
  const capsule = py.eval(`as_cupy_writes(np.arange(3, dtype='${type}')[::-1])`);
  assert.deepEqual(View.from(capsule).toArray(), [2, 1, 0]);
}
