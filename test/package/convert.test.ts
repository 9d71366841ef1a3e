import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { saveModel } from 'strided';
import { expect, test } from 'vitest';
import { servers } from '../../packages/files/test/server.js';
import {
  entry,
  file,
  newDirectory,
  SMALL_GGUF,
  safetensors,
  value,
  written,
} from '../../packages/files/test/support.js';
import { root, runProgram } from '../support/child.js';
import { posixTest } from '../support/declared.js';

const serve = servers();
const CLI = join(root, 'lib/cli.js');
const convert = (...args) => runProgram(process.execPath, [CLI, 'convert', ...args]);
const archive = written('a.npz', 'np.savez(path, w=np.full((250, 2), 0.5), ids=np.arange(125))');

test('it goes from one format to the next, and prints nothing but its result', async () => {
  const folder = newDirectory();
  const [model, single, back] = ['model', 'a.safetensors', 'b.npz'].map((name) =>
    join(folder, name),
  );
  expect(await convert(archive, model, '--dtype', 'float16', '--max-shard-size=1KB')).toMatchObject(
    {
      code: 0,
      stdout: `Wrote 2 tensors, 2.0 KiB, to ${/\s/.test(model) ? `"${model}"` : model}\n`,
      stderr: '',
    },
  );
  await convert(model, single);
  await convert(single, back);
  expect([
    readdirSync(model).length,
    value('{name: [each.dtype.name, each.sum()] for name, each in np.load(back).items()}', {
      back,
    }),
  ]).toEqual([3, { w: ['float16', 250], ids: ['int64', 7750] }]);
});

test('it takes a URL and headers, and dequantises', async () => {
  const server = await serve(
    dirname(written('a.gguf', SMALL_GGUF)),
    (_, { headers }, response) => headers['x-key'] !== 'SECRET' && !!response.writeHead(401).end(),
  );
  const [url, out] = [server.url('a.gguf?SECRET').href, file('a.npz')];
  const refused = await convert(url, out, '--header', 'X-Other: SECRET');
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/^(?!.*SECRET).*401/s)]);
  expect((await convert(url, out, '--header', 'X-Key: SECRET', '--dtype', 'float32')).code).toBe(0);
  expect(value("np.load(out)['q'].shape", { out })).toEqual([2, 32]);
});

test('it leaves out what cannot be read only when it is told to', async () => {
  const [path, out] = [
    written('a.npz', 'np.savez(path, a=np.arange(2), odd=np.array([{}]))'),
    file('a.npy'),
  ];
  expect([await convert(path, out), existsSync(out)]).toMatchObject([
    { code: 1, stderr: expect.stringMatching(/odd.*--skip-unreadable/s) },
    false,
  ]);
  expect(await convert(path, out, '--skip-unreadable')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Left out: .*odd/),
  });
  expect(value('np.load(out).tolist()', { out })).toEqual([0, 1]);
});

test("a folder's configuration and tokenizer go along, and replace nothing", async () => {
  const [from, to] = [newDirectory(), newDirectory()];
  saveModel(from, { a: new Uint8Array(1) });
  for (const name of ['config.json', 'tokenizer.json', 'notes.txt'])
    writeFileSync(join(from, name), 'theirs');
  writeFileSync(join(to, 'config.json'), 'mine');
  expect(await convert(from, to)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Kept the config.json/),
  });
  expect([readdirSync(to), readFileSync(join(to, 'config.json'), 'utf8')]).toEqual([
    ['config.json', 'model.safetensors', 'tokenizer.json'],
    'mine',
  ]);
});

posixTest('Ctrl-C leaves no draft', async () => {
  const header = safetensors({ w: entry('F32', [2 ** 31], 0, 2 ** 33) });
  const [path, folder] = [file('a.safetensors', header), newDirectory()];
  truncateSync(path, header.length + 2 ** 33);
  const child = spawn(process.execPath, [CLI, 'convert', path, folder, '--dtype', 'float8_e5m2']);
  await expect
    .poll(() => readdirSync(folder).length, { timeout: 60_000, interval: 2 })
    .toBe(1)
    .finally(() => child.kill('SIGINT'));
  expect([await once(child, 'exit'), readdirSync(folder)]).toEqual([[130, null], []]);
});

test.for([
  [[], 2, /where to write/],
  [['b.gguf'], 2, /writes no .gguf files/],
  [['https://localhost/b'], 2, /not to a URL/],
  [['b.npz', '--max-shard-size', '1GB'], 2, /shards go in a folder/],
  [['b', '--max-shard-size', 'large'], 2, /such as 2GB/],
  [['b', '--dtype'], 2, /--dtype takes a value/],
  [['b', '--json'], 2, /convert has no option 'json'/],
  [['b', '--header', 'a: b'], 2, /only for a URL/],
  [['b', '--dtype', 'bf16'], 1, /bf16/],
  [['b.npy'], 1, /one array, got 2/],
])('%j fails, and writes nothing', async ([args, code, message]) => {
  const cwd = newDirectory();
  const result = await runProgram(process.execPath, [CLI, 'convert', archive, ...args], { cwd });
  expect([result, readdirSync(cwd)]).toMatchObject([
    { code, stdout: '', stderr: expect.stringMatching(message) },
    [],
  ]);
});
