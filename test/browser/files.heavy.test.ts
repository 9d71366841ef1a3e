// Files that a user chooses, and files from another origin, in real Chromium.
import { closeSync, openSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { openTensors, saveNpy } from 'strided';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { servers } from '../../packages/files/test/server.js';
import {
  entry,
  file,
  newDirectory,
  SMALL_GGUF,
  safetensors,
  written,
} from '../../packages/files/test/support.js';
import { browserBundle } from '../support/backends.mjs';
import { startChromium } from './chromium.js';

const serve = servers();
const folder = newDirectory();
const script = await browserBundle("export { loadNpyAsync, openTensorsAsync } from 'strided';", {
  format: 'iife',
  globalName: 'strided',
});
writeFileSync(join(folder, 'strided.js'), script);
writeFileSync(
  join(folder, 'page.html'),
  '<!doctype html><script src="strided.js"></script><input type="file">',
);
saveNpy(
  join(folder, 'a.npy'),
  new Int32Array(2 ** 23).map((_, at) => at),
);

const ANYONE = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': 'authorization, x-key, range',
};

/** Lets any page read, with the headers that a browser then shows. */
const allowing =
  (more = {}) =>
  (reply, { method }, response) => {
    Object.assign(reply.headers, ANYONE, more, { 'last-modified': new Date(1e12).toUTCString() });
    return method === 'OPTIONS' && !!response.writeHead(204, ANYONE).end();
  };

let [browser, page] = [];

beforeAll(async () => {
  browser = await startChromium();
  page = await browser.newPage();
  const server = await serve(
    folder,
    ({ headers }, { url }) =>
      void (url.endsWith('.html') && Object.assign(headers, { 'content-type': 'text/html' })),
  );
  await page.goto(server.url('page.html').href);
});

afterAll(() => browser?.close());

/** The last value of the array at a URL, as the page gets it, or else the message. */
const lastAt = (url, headers?) =>
  page.evaluate(
    ([href, headers]) =>
      strided.loadNpyAsync(new URL(href), { headers }).then(
        (array) => array.get(-1),
        (error) => error.message,
      ),
    [url.href, headers],
  );

test('a chosen file of over 4 GiB is listed, and one row is read without the rest', async () => {
  const [rows, size] = [1_200_000, 1_200_000 * 4096];
  const header = safetensors({
    table: entry('F32', [rows, 1024], 0, size),
    after: entry('U8', [1], size, size + 1),
  });
  const path = file('large.safetensors', header);
  truncateSync(path, header.length + size + 1);
  const descriptor = openSync(path, 'r+');
  writeSync(
    descriptor,
    new Float32Array(1024).map((_, at) => at / 2),
    0,
    4096,
    header.length + (rows - 2) * 4096,
  );
  closeSync(descriptor);
  await page.setInputFiles('input', path);
  const found = await page.evaluate(async (row) => {
    const [chosen] = document.querySelector('input').files;
    const { arrayBuffer } = Blob.prototype;
    let read = 0;
    Blob.prototype.arrayBuffer = function () {
      read += this.size;
      return arrayBuffer.call(this);
    };
    globalThis.opened = await strided.openTensorsAsync(chosen);
    const array = await opened.getAsync('table', { rows: [row, row + 1] });
    const listing = opened.names.map((name) => [name, opened.info(name).shape]);
    return {
      isLarge: chosen.size > 2 ** 32,
      listing,
      shape: [...array.shape],
      last: array.get(0, -1),
      read,
    };
  }, rows - 2);
  expect(found).toEqual({
    isLarge: true,
    listing: [
      ['table', [rows, 1024]],
      ['after', [1]],
    ],
    shape: [1, 1024],
    last: 511.5,
    read: 2 ** 16 + 4096,
  });

  writeFileSync(path, 'something else');
  expect(await page.evaluate(() => opened.getAsync('after').catch((error) => error.code))).toBe(
    'ERR_IO',
  );
});

test('a chosen GGUF file gives the values that the addon gives', async () => {
  const path = written('a.gguf', SMALL_GGUF);
  await page.setInputFiles('input', path);
  const values = await page.evaluate(async () => {
    const chosen = await strided.openTensorsAsync(document.querySelector('input').files[0]);
    return (await chosen.getAsync('q', { dtype: 'float32' })).toArray();
  });
  expect(values).toEqual(openTensors(path).get('q', { dtype: 'float32' }).toArray());
});

test.each([
  ['shows', { 'access-control-expose-headers': 'content-range, etag' }, 0],
  ['hides', {}, 1],
])('a server of another origin that %s Content-Range is read in ranges', async (_, more, heads) => {
  const server = await serve(folder, allowing(more));
  expect(await lastAt(server.url('a.npy'))).toBe(2 ** 23 - 1);
  expect(server.requests.map(({ method }) => method).sort()).toEqual([
    ...Array(5).fill('GET'),
    ...Array(heads).fill('HEAD'),
  ]);
});

test('one that hides its tag has a change told by its date', async () => {
  const server = await serve(folder, (reply, ...rest) => {
    allowing()(reply, ...rest);
    if (server.requests.length > 2) reply.headers['last-modified'] = new Date(2e12).toUTCString();
  });
  expect(await lastAt(server.url('a.npy'))).toMatch(/has changed/);
});

test('one that allows no other origin is named as that', async () => {
  expect(await lastAt((await serve(folder)).url('a.npy?SECRET'))).toMatch(/^(?!.*SECRET).*CORS/);
});

test("headers follow a redirect that the browser hides only within the URL's origin", async () => {
  const headers = { authorization: 'SECRET', 'x-key': 'SECRET' };
  const other = await serve(folder, allowing());
  const own = await serve(folder, (reply, request, response) => {
    if (allowing()(reply, request, response)) return true;
    const location = { '/here': 'a.npy', '/away': other.url('a.npy').href }[request.url];
    if (location) return !!response.writeHead(302, { ...ANYONE, location }).end();
    return request.headers['x-key'] !== 'SECRET' && !!response.writeHead(401, ANYONE).end();
  });
  expect([await lastAt(own.url('here'), headers), await lastAt(own.url('away'), headers)]).toEqual(
    Array(2).fill(2 ** 23 - 1),
  );
  expect([
    other.requests.length > 5,
    JSON.stringify(other.requests.map((request) => request.headers)).includes('SECRET'),
  ]).toEqual([true, false]);
});
