import { truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encodeSafetensors } from 'strided';
import { expect, test } from 'vitest';
import { servers } from '../../packages/files/test/server.js';
import {
  entry,
  file,
  ODD_NAMES,
  SMALL_GGUF,
  safetensors,
  written,
} from '../../packages/files/test/support.js';
import { root, runProgram } from '../support/child.js';

const serve = servers();
const inspect = (...args) =>
  runProgram(process.execPath, [join(root, 'lib/cli.js'), 'inspect', ...args]);

test('it lists an archive, with the reason for a member that cannot be read', async () => {
  const path = written(
    'a.npz',
    "np.savez_compressed(path, w=np.zeros((300, 4), 'f4'), t=np.zeros(1, 'M8[s]'), o=np.array([{}]))",
  );
  const { code, stdout } = await inspect(path);
  expect([code, ...stdout.split('\n').map((line) => line.split(/ {2,}/))]).toEqual([
    0,
    ['name', 'dtype', 'shape', 'size'],
    ['w', 'float32', '[300, 4]', '4.7 KiB'],
    ['t', '<M8[s]', '[1]', '8 B'],
    ['o', '-', '-', expect.stringMatching(/^unreadable: .*object array/)],
    ['3 tensors, 4.7 KiB'],
    [''],
  ]);
});

test('--json describes a terabyte without reading it, and a .npy file', async () => {
  const header = safetensors({ __metadata__: { k: 'v' }, w: entry('BF16', [2 ** 39], 0, 2 ** 40) });
  const path = file('a.safetensors', header);
  truncateSync(path, header.length + 2 ** 40);
  expect(JSON.parse((await inspect('--json', path)).stdout)).toEqual({
    tensors: [{ name: 'w', dtype: 'bfloat16', shape: [2 ** 39], bytes: 2 ** 40 }],
    bytes: 2 ** 40,
    metadata: { k: 'v' },
  });
  expect((await inspect(written('a.npy', 'np.save(path, 1.5)'))).stdout).toMatch(
    /arr_0 +float64 +\[\] +8 B/,
  );
});

test('it lists every array that was saved in turn into a .npy file', async () => {
  const source = "with open(path, 'wb') as file: np.save(file, 1.5); np.save(file, [True])";
  expect((await inspect(written('a.npy', source))).stdout).toMatch(
    /arr_0 +float64 .*\narr_1 +bool .*\n2 tensors/,
  );
});

test('it lists a GGUF file on a server, with its long values cut short', async () => {
  const source = SMALL_GGUF.replace(
    "['x', 'yz']",
    "['x'] * 99), writer.add_uint64('seed', 2 ** 63",
  );
  const { href } = (await serve(dirname(written('a.gguf', source)))).url('a.gguf');
  expect((await inspect(href)).stdout).toMatch(
    /\nq +Q4_0 +\[2, 32\] +36 B\n.*\nwords: \[("x",){8}\.{3}\] \(99 items\)\nseed: 9223372036854775808\n/s,
  );
  expect(JSON.parse((await inspect(href, '--json')).stdout)).toMatchObject({
    tensors: [{ dtype: '|V18', shape: [2, 1], storedAs: 'Q4_0', valueShape: [2, 32] }, {}],
    metadata: { 'general.architecture': 'llama' },
    attributes: { words: Array(99).fill('x'), seed: '9223372036854775808' },
  });
});

test('names stay names in a terminal, and in JSON', async () => {
  const names = [...ODD_NAMES, '\x9b2J', '\u202egpj', '\r'];
  const path = file(
    'a',
    encodeSafetensors(new Map(names.map((name) => [name, new Uint8Array(1)])), {
      metadata: { '\x1b': '\n' },
    }),
  );
  const [table, json] = [(await inspect(path)).stdout, (await inspect(path, '--json')).stdout];
  expect(`${table}${json}`.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(table.split('\n')).toHaveLength(names.length + 4);
  expect(JSON.parse(json).tensors.map(({ name }) => name)).toEqual(names);
});

test.each([
  [[], 2, /one file/],
  [['a', 'b'], 2, /one file/],
  [['no-such-file'], 1, /^strided: cannot open "no-such-file": ENOENT.*\n$/],
  [['README.md'], 1, /^strided: "README.md", at byte 0: this is not .*\n$/],
])('%j fails with %d', async (args, code, message) => {
  expect(await inspect(...args)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
