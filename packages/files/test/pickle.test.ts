// A checkpoint's pickle is data: nothing in it runs, and no size in it is trusted. torch.heavy.test.ts has the tensors.
import { existsSync } from 'node:fs';
import { openTensors } from '@strided/files';
import { describe, expect, test } from 'vitest';
import { runSource } from '../../../test/support/child.js';
import { expectError } from '../../../test/support/errors.js';
import { isWindows } from '../../../test/support/platform.mjs';
import { file, py, written } from './support.js';

const SYSTEM = isWindows ? 'nt.system' : 'posix.system';

py.exec(`
  import argparse, collections, os, pickle

  class Runs:
      def __init__(self, *call):
          self.call = call
      def __reduce__(self):
          return self.call

  def doubled(value, times):
      for _ in range(times):
          value = [value, value]
      return value

  def nested(times):
      return b'\\x80\\x02N' + b'\\x85' * times + b'.'
`);

/** An archive whose pickle is these bytes, or this value. */
function archive(expression, variables = {}) {
  const source = `
    data = ${expression}
    with zipfile.ZipFile(path, 'w') as z:
        z.writestr('a/data.pkl', data if isinstance(data, bytes) else pickle.dumps(data, protocol))`;
  return written('a.pt', source, { protocol: 2, ...variables });
}

describe.each([2, 3, 4, 5])('a pickle of protocol %d', (protocol) => {
  test('has its plain values as attributes', () => {
    const values = `{
      'counts': [0, 255, 256, 65536, -1, 2 ** 31, -2 ** 40, 2 ** 63, -2 ** 127],
      'optimizer': {'groups': [{'lr': 0.1, 'betas': (0.9, 0.99), 'on': True, 'off': None}], 'state': {}},
      'keys': collections.OrderedDict([(7, 'seven'), ((1, 'b'), 1j), (None, {3}), ('__proto__', 'α\\ufeff' * 99)]),
      'bytes': [b'', b'\\0\\xff', bytearray(b'\\x80')],
      'twice': doubled([], 2),
      'counter': collections.Counter('aa'),
    }`;
    using opened = openTensors(archive(values, { protocol }));
    expect([opened.names, opened.metadata]).toEqual([
      [],
      { 'keys.7': 'seven', 'keys.__proto__': 'α\ufeff'.repeat(99) },
    ]);
    expect(opened.attributes).toEqual({
      ...opened.metadata,
      counts: [0, 255, 256, 65536, -1, 2 ** 31, -(2 ** 40), 2n ** 63n, -(2n ** 127n)],
      'optimizer.groups.0.lr': 0.1,
      'optimizer.groups.0.betas': [0.9, 0.99],
      'optimizer.groups.0.on': true,
      'optimizer.groups.0.off': null,
      'keys.1,b': { re: 0, im: 1 },
      'keys.None': [3],
      bytes: [Uint8Array.of(), Uint8Array.of(0, 255), Uint8Array.of(128)],
      twice: [
        [[], []],
        [[], []],
      ],
      'counter.a': 2,
    });
  });

  test('runs nothing, and each thing that it would run fails alone', () => {
    const trace = file('trace');
    const values = `{
      'step': 1,
      'shell': Runs(os.system, (f'touch {trace}',)),
      'code': [Runs(exec, (f'open({trace!r}, "w")',))],
      'args': argparse.Namespace(__proto__={'polluted': 1}, constructor=2),
      'array': np.zeros(2),
      'function': print,
      'dict': collections.defaultdict(list, a=1),
    }`;
    using opened = openTensors(archive(values, { protocol, trace }));
    const needs = {
      shell: SYSTEM,
      'code.0': 'builtins.exec',
      args: 'argparse.Namespace',
      array: 'numpy.',
      function: 'builtins.print',
      dict: 'collections.defaultdict',
    };
    expect([opened.names, opened.attributes]).toEqual([Object.keys(needs), { step: 1 }]);
    for (const [name, need] of Object.entries(needs))
      expectError(
        () => opened.get(name),
        'ERR_DTYPE',
        new RegExp(`^"${name}" of .* needs "${need}`),
      );
    const alone = archive("Runs(os.system, (f'touch {trace}',))", { protocol, trace });
    expectError(
      () => openTensors(alone),
      'ERR_FORMAT',
      `one Python object, which needs "${SYSTEM}"`,
    );
    expect([existsSync(trace), {}.polluted]).toEqual([false, undefined]);
  });
});

test('a list that contains itself, and a name that two values have, fail alone', () => {
  const values = "{'loop': (lambda a: (a.append([a]), a)[1])([]), 'a.b': 1, 'a': {'b': 2}, 'c': 3}";
  using opened = openTensors(archive(values));
  expectError(() => opened.info('loop'), 'ERR_DTYPE', /contains itself/);
  expectError(() => opened.info('a.b'), 'ERR_FORMAT', /two values have this name/);
  expect(opened.attributes.c).toBe(3);
});

test.each([
  ['doubled(1, 60)', /limit of 16777216 values/],
  ['doubled(print, 21)', /limit of 1048576 names/],
  ["{'x' * 10 ** 6: doubled(print, 10)}", /characters in its names/],
  [
    "[Runs(__import__('codecs').encode, (s, 'latin1')) for s in ['x' * 10 ** 7] for _ in range(99)]",
    /bytes in its values/,
  ],
  ['nested(10 ** 6)', /limit of 80 nested/],
  ['2 ** 4000', /bytes in an integer/],
  ["b'\\x80\\x02c' + b'x' * 9999", /bytes in a line/],
  ["b'\\x80\\x02X\\xff\\xff\\xff\\xff.'", /cut short/],
  ["b'\\x80\\x02\\x8d' + b'\\xff' * 8", /cut short/],
  ["b'\\x80\\x02j\\xff\\xff\\xff\\xff.'", /no value numbered/],
  ["b'\\x80\\x02N(\\x85.'", /a value is missing/],
  ["b'\\x80\\x02Nt.'", /a mark is missing/],
  ["b'\\x80\\x02NNa.'", /no list/],
  ["b'\\x80\\x02]NNs.'", /no dict/],
  ["b'\\x80\\x02NNR.'", /no tuple/],
  ["b'\\x80\\x05\\x97.'", /instruction 0x97/],
])('%s is refused', (expression, message) => {
  expectError(() => openTensors(archive(expression)), 'ERR_FORMAT', message);
});

test('no pickle aborts a small heap', async () => {
  const paths = [
    "b'\\x80\\x02' + b'}' * 2 ** 23 + b'.'",
    "b'\\x80\\x02' + b'(' * 2 ** 24",
    "b'\\x80\\x04' + b']\\x94' * 2 ** 22 + b'.'",
    "b'\\x80\\x02](' + b']' * 600_000 + b'e.'",
    'doubled([], 22)',
    '[Runs(collections.OrderedDict, (pairs,)) for pairs in [[(i, i) for i in range(9999)]] for _ in range(9999)]',
  ].map((expression) => archive(expression));
  const source = `
    import { openTensors } from 'strided';
    for (const path of ${JSON.stringify(paths)})
      try { openTensors(path); } catch (error) { console.log(error.code); }`;
  const output = await runSource(source, { env: { NODE_OPTIONS: '--max-old-space-size=64' } });
  expect(output).toBe('ERR_FORMAT\n'.repeat(paths.length));
});
