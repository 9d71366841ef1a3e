// The browser build, in real Chromium, on pages that forbid `eval`. One forbids WebAssembly too.
import { once } from 'node:events';
import { createServer } from 'node:http';
import * as withAddon from 'strided';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { imageDataChecks } from '../../packages/adapters/test/support/imagedata-checks.mjs';
import { videoFrameChecks } from '../../packages/adapters/test/support/videoframe-checks.mjs';
import { webGpuChecks } from '../../packages/adapters/test/support/webgpu-checks.mjs';
import { dice } from '../../packages/layout/test/differential/chains.mjs';
import { KIND_NAMES, linesOf } from '../backends/cases.mjs';
import { valueLines } from '../backends/values.mjs';
import { browserBundle } from '../support/backends.mjs';
import { startChromium } from './chromium.js';

const script = await browserBundle(
  `export * as strided from 'strided';
  export * from '@strided/adapters/imagedata';
  export * from '@strided/adapters/tfjs';
  export * as tf from '@tensorflow/tfjs-core';
  import '@tensorflow/tfjs-backend-cpu';
  export * from './packages/adapters/test/support/imagedata-checks.mjs';
  export * from './packages/adapters/test/support/videoframe-checks.mjs';
  export * from './packages/adapters/test/support/webgpu-checks.mjs';
  export { dice } from './packages/layout/test/differential/chains.mjs';
  export { valueLines } from './test/backends/values.mjs';
  export { watched } from './test/backends/watched.mjs';
  export { linesOf } from './test/backends/cases.mjs';`,
  { format: 'iife', globalName: 'all', minify: true },
);

const server = createServer(({ url }, response) => {
  response.writeHead(200, {
    'content-type': url === '/all.js' ? 'text/javascript' : 'text/html',
    'content-security-policy': `script-src 'self' ${url === '/strict' ? '' : "'wasm-unsafe-eval'"}`,
    // These allow SharedArrayBuffer.
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  });
  response.end(url === '/all.js' ? script : '<!doctype html><script src="/all.js"></script>');
});

let [browser, page, strictPage] = [];

/** A page whose `seen` tells what it has done with WebAssembly. */
async function open(path) {
  const opened = await browser.newPage();
  await opened.goto(`http://127.0.0.1:${server.address().port}${path}`);
  await opened.evaluate(() => {
    const [standIn, seen] = all.watched(WebAssembly);
    Object.assign(globalThis, { WebAssembly: standIn, seen });
  });
  return opened;
}

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  browser = await startChromium();
  [page, strictPage] = [await open('/'), await open('/strict')];
});

afterAll(async () => {
  await browser?.close();
  server.close();
});

test.each(KIND_NAMES)("%s gives the addon's bits and errors on both pages", async (kind) => {
  const expected = await linesOf(withAddon, dice, kind, 600);
  const run = (args) => all.linesOf(all.strided, all.dice, ...args);
  expect(await page.evaluate(run, [kind, 600])).toEqual(expected);
  expect(await strictPage.evaluate(run, [kind, 200])).toEqual(
    expected.slice(0, expected.length / 3),
  );
});

test("casts give the addon's bits by the kernels, and where the page's policy refuses them", async () => {
  const expected = valueLines(withAddon);
  const run = () => {
    // Pictures have a second module. Each is tried once.
    all.strided.resize(all.strided.StridedMemoryView.zeros([4, 4], 'uint8'), { size: [2, 2] });
    return [all.valueLines(all.strided), seen];
  };
  const [[lines, seen], [strictLines, strictSeen]] = [
    await page.evaluate(run),
    await strictPage.evaluate(run),
  ];
  expect(lines).toEqual(expected);
  expect(strictLines).toEqual(expected);
  expect(seen).toMatchObject({ compiles: 2, failure: '' });
  expect(seen.calls.float32_to_float16).toBeGreaterThan(0);
  expect(seen.calls.across).toBeGreaterThan(0);
  expect(strictSeen).toMatchObject({
    compiles: 2,
    failure: expect.stringMatching(/Content Security/i),
  });
  expect(strictSeen.calls).toEqual({});
});

test.each(Object.keys(imageDataChecks))('with a canvas, %s', (name) =>
  page.evaluate(
    (each) => all.imageDataChecks[each](document.createElement('canvas').getContext('2d')),
    name,
  ),
);

test.each(Object.keys(videoFrameChecks))('with WebCodecs, %s', (name) =>
  page.evaluate((each) => all.videoFrameChecks[each](), name),
);

test.each(Object.keys(webGpuChecks))('with WebGPU, %s', (name) =>
  page.evaluate(async (each) => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    await all.webGpuChecks[each](device);
    device.destroy();
  }, name),
);

test('an image of float16 is viewed as that', async () => {
  const json = await page.evaluate(() => {
    const image = new ImageData(Float16Array.of(0.5, 1, 2, 1), 1, 1, {
      pixelFormat: 'rgba-float16',
    });
    return all.fromImageData(image).toJSON();
  });
  expect(json).toEqual({ dtype: 'float16', shape: [1, 1, 4], data: [[[0.5, 1, 2, 1]]] });
});

test("another frame's buffers and TensorFlow.js's tensors are viewed in place", async () => {
  const found = await page.evaluate(() => {
    const frame = document.body.appendChild(document.createElement('iframe')).contentWindow;
    const buffer = new frame.ArrayBuffer(8);
    const view = all.strided.StridedMemoryView.fromTypedArray(buffer, { dtype: 'float32' }).fill(2);
    return [new Float32Array(buffer)[1], all.fromTfjs(all.tf.sum(all.toTfjs(view))).get()];
  });
  expect(found).toEqual([2, 4]);
});

test('an async copy leaves the page free, and rejects if WebAssembly grows its memory meanwhile', async () => {
  const found = await page.evaluate(async () => {
    const View = all.strided.StridedMemoryView;
    const src = View.zeros([4096, 4096], 'float32').fill(3).permuted([1, 0]);
    let turns = 0;
    const timer = setInterval(() => turns++);
    await src.copyAsync({ dtype: 'float16' });
    clearInterval(timer);

    const memory = new WebAssembly.Memory({ initial: 1024 });
    const copying = View.fromTypedArray(memory.buffer, {
      dtype: 'float32',
      shape: src.shape,
    }).copyFromAsync(src);
    memory.grow(1);
    return [turns > 1, await copying.catch(({ code }) => code)];
  });
  expect(found).toEqual([true, 'ERR_CLOSED']);
});
