// Files that a real nginx serves.
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encodeNpy, loadNpyAsync, openTensorsAsync, saveModel, saveNpy } from '@strided/files';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectRejection } from '../../../test/support/errors.js';
import { startNginx } from '../../../test/support/nginx.mjs';
import { rejection } from '../../python/test/setup.mjs';
import { newDirectory } from './support.js';

const folder = newDirectory();
const counting = (length, from = 0) => new Int32Array(length).map((_, at) => from + at);
const VALUES = counting(2 ** 23);
saveNpy(join(folder, 'a.npy'), VALUES);
writeFileSync(join(folder, 'packed.npy.gz'), gzipSync(encodeNpy(VALUES), { level: 1 }));
saveModel(
  join(folder, 'model'),
  { small: counting(9), a: VALUES, b: counting(2 ** 20, 1) },
  { maxShardBytes: 2 ** 25 },
);

let [nginx] = [];
beforeAll(async () => {
  const serving = (name, rules) => `location /${name}/ { alias ${folder}/; ${rules} }`;
  nginx = await startNginx(folder, [
    serving('whole', 'max_ranges 0;'),
    serving('gzip', 'gzip on; gzip_types *;'),
    serving('static', 'gzip_static always;'),
    serving('slow', 'limit_rate 200k;'),
    serving('limited', 'limit_req zone=few; limit_req_status 429;'),
    serving('private', 'if ($http_x_key != "k") { return 401; }'),
    'location /moved/ { rewrite ^/moved/(.*) /private/$1 redirect; }',
    'location /broken/ { return 503; }',
  ]);
});
afterAll(() => nginx?.stop());

test.each(['a.npy', 'whole/a.npy', 'gzip/a.npy', 'static/packed.npy', 'moved/a.npy'])(
  '%s has its values',
  async (name) => {
    using array = await loadNpyAsync(nginx.url(name), { headers: { 'x-key': 'k' } });
    expect(array.equals(VALUES)).toBe(true);
  },
);

test('requests that come too fast are sent again', async () => {
  using array = await loadNpyAsync(nginx.url('limited/a.npy'), { rows: [2 ** 20, 2 ** 20 + 2] });
  expect(array.toArray()).toEqual([2 ** 20, 2 ** 20 + 1]);
  await expect.poll(() => nginx.replies('/limited/').map(({ status }) => status)).toContain(429);
});

test('one tensor of a sharded model costs its own bytes, and little more', async () => {
  using opened = await openTensorsAsync(nginx.url('model/model.safetensors.index.json'));
  expect((await opened.getAsync('b')).get(-1)).toBe(2 ** 20);
  const sent = () => nginx.replies('/model/').reduce((sum, { bytes }) => sum + bytes, 0);
  await expect.poll(sent).toBeGreaterThan(2 ** 22);
  expect(sent()).toBeLessThan(2 ** 22 + 2 ** 20);
});

test.each([
  ['private/a.npy', /401/],
  ['none.npy', /404/],
  ['broken/a.npy', /4 attempts.*503/],
])('%s is a clear error', async (name, message) => {
  await expectRejection(loadNpyAsync(nginx.url(name)), 'ERR_IO', message);
});

test('a slow download is aborted', async () => {
  const { name } = await rejection(
    loadNpyAsync(nginx.url('slow/a.npy'), { signal: AbortSignal.timeout(1500) }),
  );
  expect(name).toBe('TimeoutError');
});

test.each([0, 3600])(
  'a file that is replaced after %d s is refused, though its size stays',
  async (age) => {
    const path = join(folder, `${age}.npy`);
    const save = (from, time) => [
      saveNpy(path, counting(2 ** 20, from)),
      utimesSync(path, time, time),
    ];
    // A time to come stands for the present second, however long the test takes.
    const now = Date.now() / 1000 + 60;
    save(0, now - age);
    using opened = await openTensorsAsync(nginx.url(`${age}.npy`));
    save(1, now);
    await expectRejection(opened.getAsync('arr_0'), 'ERR_IO', /has changed/);
  },
);
