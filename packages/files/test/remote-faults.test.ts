// A server that misbehaves gives the right values or a clear error, and never mixed bytes.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encodeNpy, loadNpyAsync, openTensorsAsync, saveNpz } from '@strided/files';
import { describe, expect, test } from 'vitest';
import { expectRejection } from '../../../test/support/errors.js';
import { rejection } from '../../python/test/setup.mjs';
import { servers } from './server.js';
import { newDirectory } from './support.js';

const serve = servers();
const counting = (from, length = 2 ** 20) => new Int32Array(length).map((_, at) => from + at);
const VALUES = counting(0);
const BYTES = encodeNpy(VALUES);

/** A server of one file. `meddle` is also told the number of the request, from 1. */
async function served(meddle, bytes = BYTES) {
  const folder = newDirectory();
  const path = join(folder, 'a.npy');
  writeFileSync(path, bytes);
  const server = await serve(folder, (reply, request, response) =>
    meddle(reply, server.requests.length, response, request),
  );
  return { ...server, path, url: server.url('a.npy') };
}

const answer = (response, status, headers) => !!response.writeHead(status, headers).end();
const part = ({ path, start, end }) => readFileSync(path).subarray(start, end);

function whole(reply) {
  const { length } = readFileSync(reply.path);
  Object.assign(reply, {
    status: 200,
    start: 0,
    end: length,
    headers: { etag: reply.headers.etag, 'content-length': length },
  });
}

function gzipped(reply) {
  reply.body = gzipSync(part(reply), { level: 1 });
  Object.assign(reply.headers, { 'content-encoding': 'gzip', 'content-length': reply.body.length });
}

/** Sends the headers and `count` bytes, and then calls `stop`. */
const stopAfter = (reply, count, stop) => Object.assign(reply, { end: reply.start + count, stop });

describe.concurrent('the values are right from a server that', () => {
  test.for([
    ['ignores Range', 1, whole],
    ['compresses the whole file', 1, (reply) => [whole(reply), gzipped(reply)]],
    ['compresses each range', 2, gzipped],
    [
      'refuses a range past its end',
      2,
      (_, count, response) => count === 1 && answer(response, 416),
    ],
    ['hides Content-Range', 3, ({ headers }) => void delete headers['content-range']],
    [
      'does not tell the size in it',
      3,
      ({ headers }) =>
        Object.assign(
          headers,
          headers['content-range'] && {
            'content-range': headers['content-range'].replace(/\d+$/, '*'),
          },
        ),
    ],
    [
      'gives at most 1 MiB at a time',
      5,
      (reply) => {
        reply.end = Math.min(reply.end, reply.start + 2 ** 20);
        Object.assign(reply.headers, {
          'content-length': reply.end - reply.start,
          'content-range': `bytes ${reply.start}-${reply.end - 1}/${BYTES.length}`,
        });
      },
    ],
    ['ignores Range once', 3, (reply, count) => count === 2 && whole(reply)],
    [
      'makes its tag weak',
      2,
      ({ headers }, count) => count === 2 && Object.assign(headers, { etag: `W/${headers.etag}` }),
    ],
    [
      'fails for a while',
      6,
      (_, count, response) => count % 3 > 0 && answer(response, [0, 500, 502, 0, 503, 429][count]),
    ],
    ['drops its first connection', 3, (_, count, response) => count === 1 && !!response.destroy()],
    [
      'cuts two replies',
      4,
      (reply, count, response) =>
        count % 2 === 1 && stopAfter(reply, 999, () => response.destroy()),
    ],
    [
      'cuts a reply in its middle',
      3,
      (reply, count, response) =>
        count === 2 && stopAfter(reply, 999_999, () => response.destroy()),
    ],
    [
      'ends a reply early, and cleanly',
      3,
      (reply, count) => {
        if (count === 2) [reply.end, reply.headers['content-length']] = [reply.start + 999, 999];
      },
    ],
  ])('%s', async ([, requests, meddle]) => {
    const server = await served(meddle);
    using array = await loadNpyAsync(server.url);
    expect([array.equals(VALUES), server.requests.length]).toEqual([true, requests]);
  });

  test.for([
    ['stalls before its headers', (_, count) => count === 1],
    ['stalls within a reply', (reply, count) => count === 2 && stopAfter(reply, 999, () => {})],
  ])('%s', async ([, meddle]) => {
    using array = await loadNpyAsync((await served(meddle)).url, { stallMs: 1000 });
    expect(array.equals(VALUES)).toBe(true);
  });

  test('cuts a long download more often than it is retried, but after megabytes', async () => {
    // An archive's member comes in one range, for its checksum.
    const [values, path] = [counting(0, 2 ** 23), join(newDirectory(), 'a.npz')];
    saveNpz(path, { values });
    const cut = (reply, _, response) =>
      reply.end - reply.start > 6e6 && stopAfter(reply, 6e6, () => response.socket.end());
    const server = await served(cut, readFileSync(path));
    using opened = await openTensorsAsync(server.url);
    const before = server.requests.length;
    using array = await opened.getAsync('values');
    expect([array.equals(values), server.requests.length - before > 5]).toEqual([true, true]);
  });

  test('asks for a wait, which is kept', async () => {
    const times = [];
    const meddle = (_, count, response) =>
      times.push(Date.now()) && count === 1 && answer(response, 429, { 'retry-after': 2 });
    using array = await loadNpyAsync((await served(meddle)).url);
    expect([array.equals(VALUES), times[1] - times[0] >= 2000]).toEqual([true, true]);
  });
});

describe.concurrent('the error is clear, and the retries few, from a server that', () => {
  test.for([
    ['wants credentials', 1, /401; pass credentials/, (_, __, response) => answer(response, 401)],
    ['has no such file', 1, /404; check the address/, (_, __, response) => answer(response, 404)],
    [
      'stays busy',
      4,
      /after 4 attempts: the server answered 429/,
      (_, __, response) => answer(response, 429),
    ],
    [
      'stays broken',
      5,
      /after 4 attempts: the server answered 500/,
      (_, count, response) => count > 1 && answer(response, 500),
    ],
    [
      'asks for an hour',
      1,
      /wait of 3600 s/,
      (_, __, response) => answer(response, 503, { 'retry-after': 3600 }),
    ],
    [
      'cuts every reply',
      5,
      /after 4 attempts: the connection failed/,
      (reply, count, response) => count > 1 && stopAfter(reply, 999, () => response.destroy()),
    ],
    [
      'stops giving ranges',
      5,
      /stopped giving plain ranges/,
      (reply, count) => count > 1 && whole(reply),
    ],
    [
      'starts to compress them',
      5,
      /stopped giving plain ranges/,
      (reply, count) => count > 1 && gzipped(reply),
    ],
    [
      'sends another range',
      2,
      /another range/,
      ({ headers }, count) =>
        count > 1 && Object.assign(headers, { 'content-range': `bytes 0-9/${BYTES.length}` }),
    ],
    [
      'sends too much',
      2,
      /more than it was asked/,
      (reply, count) => {
        if (count > 1) [reply.start, reply.headers['content-length']] = [0, reply.end];
      },
    ],
    [
      'tells no size',
      2,
      /Access-Control-Expose-Headers/,
      ({ headers }, _, response, { method }) =>
        delete headers['content-range'] && method === 'HEAD' && answer(response, 405),
    ],
    [
      'ignores Range for a huge file',
      1,
      /ignores Range.*download it first/,
      (reply) => {
        whole(reply);
        reply.headers['content-length'] = 2 ** 30 + 1;
      },
    ],
  ])('%s', async ([, requests, message, meddle]) => {
    const server = await served(meddle);
    await expectRejection(loadNpyAsync(server.url), 'ERR_IO', message);
    expect(server.requests).toHaveLength(requests);
  });

  test('never answers', async ({ expect }) => {
    const server = await served(() => true);
    await expectRejection(
      loadNpyAsync(server.url, { stallMs: 200 }),
      'ERR_IO',
      /4 attempts: the server sent nothing for 0.2 s/,
    );
    await expect.poll(server.open).toBe(0);
  });

  test.for([
    ['', /empty/],
    ['<html>Sign in', /HTML/],
    [BYTES.subarray(0, -1), /cut short/],
  ])('has a wrong file %#', async ([content, message]) => {
    await expectRejection(
      loadNpyAsync((await served(() => {}, content)).url),
      'ERR_FORMAT',
      message,
    );
  });
});

describe.concurrent('an abort ends the call and its connection', () => {
  test.for([
    ['before the headers', 1, () => true],
    ['within a reply', 2, (reply) => stopAfter(reply, 999, () => {})],
    ['between two attempts', 2, (_, response) => answer(response, 503, { 'retry-after': 30 })],
  ])('%s', async ([, at, meddle], { expect }) => {
    const controller = new AbortController();
    const server = await served(
      (reply, count, response) =>
        count === at && setTimeout(() => controller.abort('mine'), 100) && meddle(reply, response),
    );
    expect(
      await rejection(loadNpyAsync(server.url, { signal: controller.signal, stallMs: Infinity })),
    ).toBe('mine');
    await expect.poll(server.open).toBe(0);
    expect([
      await rejection(openTensorsAsync(server.url, controller)),
      server.requests.length,
    ]).toEqual(['mine', at]);
  });
});

describe.concurrent.for([
  ['a tag', () => {}],
  [
    'a date',
    ({ headers }, version) =>
      delete headers.etag &&
      Object.assign(headers, { 'last-modified': new Date(version * 1e9).toUTCString() }),
  ],
  [
    'a date and a tag that stay, within one second',
    ({ headers }) =>
      Object.assign(headers, {
        etag: '"1"',
        'last-modified': new Date(1e12).toUTCString(),
        date: new Date(1e12).toUTCString(),
      }),
  ],
  ['neither', ({ headers }) => delete headers.etag],
])('a file with %s', ([, mark]) => {
  async function changing(meddle = () => {}) {
    let version = 1;
    const server = await served(
      (reply, ...rest) => void [mark(reply, version), meddle(reply, ...rest)],
    );
    const change = (values = counting(1)) => [
      version++,
      writeFileSync(server.path, encodeNpy(values)),
    ];
    return { opened: await openTensorsAsync(server.url), change };
  }

  test.for([2 ** 20, 2 ** 21, 9])(
    'is refused once it has changed, to %d values',
    async (length) => {
      const { opened, change } = await changing();
      expect((await opened.getAsync('arr_0')).equals(VALUES)).toBe(true);
      change(counting(1, length));
      for (const rows of [undefined, [99_999, 100_000]])
        await expectRejection(
          opened.getAsync('arr_0', { rows }),
          'ERR_IO',
          /has changed since it was opened/,
        );
    },
  );

  test('is refused if it changes only far from its start, between two reads', async () => {
    const { opened, change } = await changing();
    await opened.getAsync('arr_0', { rows: [500_000, 600_000] });
    change(VALUES.with(500_000, 1));
    await expectRejection(
      opened.getAsync('arr_0', { rows: [600_000, 700_000] }),
      'ERR_IO',
      /has changed/,
    );
  });

  test('is refused if it changes before a cut reply is taken up again', async () => {
    const { opened, change } = await changing(
      (reply, count, response) =>
        count === 2 && stopAfter(reply, 999, () => [change(), response.destroy()]),
    );
    await expectRejection(opened.getAsync('arr_0'), 'ERR_IO', /has changed/);
  });
});
