// What is asked of a server: little, and never with a secret in the wrong place.
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import {
  loadNpyAsync,
  openTensors,
  openTensorsAsync,
  saveModel,
  saveNpy,
  saveNpz,
  saveSafetensors,
} from '@strided/files';
import { describe, expect, test } from 'vitest';
import { expectRejection } from '../../../test/support/errors.js';
import { isWindows } from '../../../test/support/platform.mjs';
import { caught, rejection } from '../../python/test/setup.mjs';
import { servers } from './server.js';
import { newDirectory, written } from './support.js';

const serve = servers();
const counting = (length, from = 0) => new Int32Array(length).map((_, at) => from + at);
const tensors = (count, length) =>
  new Map(Array.from({ length: count }, (_, i) => [`layer.${i}.weight`, counting(length, i)]));

const folder = newDirectory();
const LARGE = counting(2 ** 23 + 5);
saveSafetensors(join(folder, 'a.safetensors'), new Map([['large', LARGE], ...tensors(200, 999)]));
saveNpy(join(folder, 'a.npy'), counting(2 ** 18));

describe('opening takes at most two requests', () => {
  test.each([1, 12_000])('for a safetensors header of %d tensors', async (count) => {
    const path = join(newDirectory(), 'model');
    saveSafetensors(path, tensors(count, Math.ceil(2 ** 20 / count)));
    const header = Number(readFileSync(path).readBigUint64LE());
    const server = await serve(dirname(path));
    using opened = await openTensorsAsync(server.url('model'));
    expect([opened.names.length, server.requests.length, header < 1e6]).toEqual([
      count,
      count > 1 ? 2 : 1,
      true,
    ]);
    const array = await opened.getAsync(opened.names.at(-1));
    expect(server.sent()).toBeLessThanOrEqual(4 * array.size + header + 2 ** 20);
  });

  test.each([
    [10, 1],
    [8000, 2],
    [62_000, 2],
    [200_000, 5],
  ])('for a GGUF header of %d words, if that is under 1 MB', async (count, requests) => {
    const source =
      "write_gguf(path, {'a': np.ones(2 ** 20, 'f4'), 'b': np.ones(8, 'f4')}, lambda w: w.add_array('w', ['8 bytes.'] * count))";
    const server = await serve(dirname(written('a.gguf', source, { count })));
    using opened = await openTensorsAsync(server.url('a.gguf'));
    expect([opened.attributes.w.length, server.requests.length]).toEqual([count, requests]);
    expect((await opened.getAsync('b')).get(7)).toBe(1);
    expect(server.sent()).toBeLessThanOrEqual(16 * count + 2 ** 20);
  });
});

test("an archive's small members have their headers read together, and one fails alone", async () => {
  const path = written('a.npz', 'np.savez(path, *np.zeros((2000, 99)), odd=np.array([{}]))');
  const server = await serve(dirname(path));
  using opened = await openTensorsAsync(server.url('a.npz'));
  expect([opened.info('arr_1999').shape, caught(() => opened.info('odd')).code]).toEqual([
    [99],
    'ERR_DTYPE',
  ]);
  expect(server.requests.length).toBeLessThan(12);
});

test('neighbours that are asked for together come in one request, and others apart', async () => {
  const server = await serve(folder);
  using opened = await openTensorsAsync(server.url('a.safetensors'));
  const [indexes, before] = [[...Array(100).keys(), 199].reverse(), server.sent()];
  const arrays = await Promise.all(indexes.map((i) => opened.getAsync(`layer.${i}.weight`)));
  expect(arrays.map((array) => array.get(-1))).toEqual(indexes.map((i) => i + 998));
  expect([server.requests.length, server.sent() - before]).toEqual([3, 101 * 999 * 4]);
});

test('aborting one of two reads that share a request leaves the other', async () => {
  const controller = new AbortController();
  const server = await serve(
    folder,
    () => server.requests.length === 2 && controller.abort('mine'),
  );
  using opened = await openTensorsAsync(server.url('a.safetensors'));
  const [aborted, kept] = [
    opened.getAsync('layer.1.weight', controller),
    opened.getAsync('layer.2.weight'),
  ];
  expect([await rejection(aborted), (await kept).get(0), server.requests.length]).toEqual([
    'mine',
    2,
    2,
  ]);
});

test('a large tensor comes in four ranges at once, and many in six at a time', async () => {
  const [held, gate] = [[], { isShut: false }];
  const server = await serve(
    folder,
    () => gate.isShut && new Promise((resolve) => held.push(resolve)),
  );
  using opened = await openTensorsAsync(server.url('a.safetensors'));
  for (const [count, atOnce, dtype] of [
    [1, 4],
    [3, 6, 'float64'],
  ]) {
    const before = server.requests.length;
    gate.isShut = true;
    const all = Promise.all(
      Array.from({ length: count }, () => opened.getAsync('large', { dtype })),
    );
    await expect.poll(() => held.length, { timeout: 10_000 }).toBe(atOnce);
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect(held).toHaveLength(atOnce);
    gate.isShut = false;
    for (const release of held.splice(0)) release();
    const expected = dtype ? Float64Array.from(LARGE) : LARGE;
    expect([
      (await all).every((array) => array.equals(expected)),
      server.requests.length - before,
    ]).toEqual([true, 4 * count]);
  }
});

test("a program's own fetch sends every request", async () => {
  const [server, urls] = [await serve(folder), []];
  const own = (url, init) => urls.push(url) && fetch(server.url('a.npy'), init);
  using array = await loadNpyAsync(server.url('elsewhere.npy'), { fetch: own });
  expect([array.get(-1), urls]).toEqual([
    2 ** 18 - 1,
    Array(2).fill(server.url('elsewhere.npy').href),
  ]);
});

describe('a sharded model', () => {
  function model(count = 40) {
    const root = newDirectory();
    saveModel(join(root, 'model'), tensors(count, 2 ** 15), { maxShardBytes: 2 ** 17 });
    return root;
  }
  const INDEX = 'model/model.safetensors.index.json';

  test("has info at once, one tensor for little more than its bytes, and the index's query", async () => {
    const server = await serve(model(), (reply, { url }) => {
      if (!url.endsWith('?key=1'))
        Object.assign(reply, { status: 401, headers: {}, path: undefined });
    });
    using opened = await openTensorsAsync(server.url(`${INDEX}?key=1`));
    expect(opened.names.map((name) => opened.info(name).shape)).toEqual(Array(40).fill([2 ** 15]));
    expect([(await opened.getAsync('layer.39.weight')).get(0), server.requests.length]).toEqual([
      39, 42,
    ]);
    expect(server.sent()).toBeLessThan(2 ** 17 + 2 ** 20);
  });

  test('has a missing shard fail alone, and a changed one refused', async () => {
    const root = model(3);
    rmSync(join(root, 'model/model-00001-of-00003.safetensors'));
    using opened = await openTensorsAsync((await serve(root)).url(INDEX));
    await expectRejection(opened.getAsync('layer.0.weight'), 'ERR_IO', /00001-of-00003.*404/);
    expect((await opened.getAsync('layer.1.weight')).get(0)).toBe(1);
    saveModel(join(root, 'model'), tensors(3, 2 ** 15), { maxShardBytes: 2 ** 17 });
    await expectRejection(opened.getAsync('layer.2.weight'), 'ERR_IO', /has changed/);
  });

  test('from a server that ignores Range is held to one limit, as a whole', async () => {
    const server = await serve(model(7), (reply, { url }) => {
      // The last shard is asked for once another has come, and alone would just fit.
      const length = url.includes('00007-of') ? 2 ** 30 : statSync(reply.path).size;
      Object.assign(reply, {
        status: 200,
        start: 0,
        end: length,
        headers: { 'content-length': length },
      });
    });
    await expectRejection(openTensorsAsync(server.url(INDEX)), 'ERR_IO', /00007-of.*ignores Range/);
  });

  async function withShard(name) {
    const root = newDirectory();
    mkdirSync(join(root, 'model'));
    writeFileSync(join(root, INDEX), JSON.stringify({ weight_map: { a: name } }));
    return [await serve(root), root];
  }

  test.each([
    '../a',
    '/a',
    '//localhost/a',
    'http://localhost/a',
    '..\\a',
    './../a',
    '.',
    '\ud800',
  ])('refuses the shard %j', async (name) => {
    const [server] = await withShard(name);
    await expectRejection(
      openTensorsAsync(server.url(INDEX)),
      'ERR_FORMAT',
      /within the index's folder/,
    );
    expect(server.requests).toHaveLength(1);
  });

  test.each(['%2e%2e', '..%2fa', ' α', ...(isWindows ? ['b#c d'] : ['.\t.', 'a?b#c d'])])(
    'takes the shard %j as a name in its folder',
    async (name) => {
      const [server, root] = await withShard(name);
      saveSafetensors(join(root, 'model', name), { a: Int8Array.of(7) });
      using opened = await openTensorsAsync(server.url(INDEX));
      expect([(await opened.getAsync('a')).get(0), server.requests[1].url]).toEqual([
        7,
        `/model/${encodeURIComponent(name)}`,
      ]);
    },
  );
});

describe('secrets', () => {
  const headers = { Authorization: 'Bearer SECRET', 'X-Api-Key': 'SECRET' };
  const redirecting =
    (locationOf) =>
    (_, { url }, response) => {
      const location = locationOf(url);
      return location !== undefined && !!response.writeHead(302, { location }).end();
    };
  const secretsIn = ({ requests }) =>
    requests.map((each) => inspect([each.url, each.headers]).split('SECRET').length - 1);

  test('follow a redirect within the origin, and none beyond it', async () => {
    const other = await serve(folder);
    const own = await serve(
      folder,
      redirecting((url) => (url.startsWith('/first') ? 'second' : other.url('a.npy').href)),
    );
    using array = await loadNpyAsync(own.url('first?SECRET'), { headers });
    expect([array.get(-1), secretsIn(own), secretsIn(other)]).toEqual([
      2 ** 18 - 1,
      [3, 2],
      [0, 0],
    ]);
  });

  test.each([undefined, headers])(
    'a link that has expired is asked for anew (headers: %o)',
    async (given) => {
      let ticket = 0;
      const other = await serve(
        folder,
        (_, { url }, response) => !url.endsWith(`?${ticket}`) && !!response.writeHead(403).end(),
      );
      const own = await serve(
        folder,
        redirecting(() => other.url(`a.npy?${ticket}`).href),
      );
      using opened = await openTensorsAsync(own.url('a.npy'), { headers: given });
      ticket++;
      expect([
        (await opened.getAsync('arr_0')).get(-1),
        own.requests.length,
        secretsIn(other),
      ]).toEqual([2 ** 18 - 1, 2, [0, 0, 0]]);
    },
  );

  test('are in no error', async () => {
    const other = await serve(folder);
    const locations = {
      '/loop': 'loop?SECRET',
      '/away': other.url('none?SECRET').href,
      '/file': 'file:///SECRET',
    };
    const own = await serve(
      folder,
      redirecting((url) => locations[url.split('?')[0]]),
    );
    const at = (name) => own.url(`${name}?token=SECRET#SECRET`);
    const leaking = (url, init) => Promise.reject(new Error(`${url} ${inspect(init.headers)}`));
    const errors = await Promise.all([
      ...['loop', 'away', 'file', 'none'].map((name) =>
        rejection(openTensorsAsync(at(name), { headers })),
      ),
      rejection(loadNpyAsync(at('a.safetensors'), { headers })),
      rejection(loadNpyAsync(at('a.npy'), { headers, fetch: leaking })),
      rejection(loadNpyAsync(at('a.npy'), { headers: { a: 'SECRET\nb' } })),
      rejection(loadNpyAsync(at('a.npy').href)),
      rejection(loadNpyAsync(Object.assign(at('a.npy'), { password: 'SECRET' }))),
      caught(() => openTensors(at('a.npy'))),
      caught(() => saveNpz(at('a.npz'), {})),
    ]);
    const causes = [
      /more than 20/,
      /404, after a redirect to another origin/,
      /no http/,
      /404; check the address/,
      /not a \.npy/,
      /fetch\(\) failed/,
      /headers must/,
      /new URL/,
      /password/,
      /openTensorsAsync/,
      /a path/,
    ];
    expect(errors.map(({ message }) => message)).toEqual(
      causes.map((cause) => expect.stringMatching(cause)),
    );
    expect(inspect(errors, { depth: 9, showHidden: true })).not.toContain('SECRET');
  });
});
