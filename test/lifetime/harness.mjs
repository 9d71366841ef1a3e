// What the lifetime scenarios share. Each is a plain script, so that it runs on any Node.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';

export { turn };

export const MiB = 2 ** 20;

/** The major version of the running Node. */
export const major = Number.parseInt(process.versions.node, 10);

/** Collects garbage and turns the event loop until `isDone()`; fails if that never happens. */
export async function collectUntil(isDone, what = `${isDone}`) {
  for (let round = 0; round < 200 && !isDone(); round++) {
    globalThis.gc();
    await new Promise((resolve) => setTimeout(resolve, round >> 2));
  }
  assert.ok(isDone(), `never came to pass: ${what}`);
}

/** Gives everything that is unreachable the chance to be finalized. */
export async function collect() {
  for (let round = 0; round < 3; round++) {
    await turn();
    globalThis.gc();
    await turn();
  }
}

/** Runs one named step, which must leave no allocation behind once its garbage is collected. */
export async function step(name, body) {
  // Printed first, so that the output of a crash ends with the step that caused it.
  console.log(name);
  const before = memoryStats();
  await body();
  await collectUntil(() => memoryStats().allocations === before.allocations, 'nothing is left');
  assert.deepEqual(memoryStats(), before);
}

/** Asserts that `action` throws a `StridedError` with this code. */
export function refuses(code, action) {
  assert.throws(action, { name: 'StridedError', code }, `${action} must throw ${code}`);
}

/** Asserts that every element of a typed array is `value`, and that there are some. */
export function allAre(array, value) {
  assert.ok(array.length > 0, 'the array is empty');
  const bytes = (of) => Buffer.from(of.buffer, of.byteOffset, of.byteLength);
  const expected = new array.constructor(array.length).fill(value);
  assert.ok(bytes(array).equals(bytes(expected)), `not every element is ${value}`);
}

/** Every order of `items`. */
export function orders(items) {
  if (items.length < 2) return [items];
  return items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
}

/**
 * Runs a function, which may capture nothing, in a worker. It gets `{ View, ...Strided, testAddon,
 * post, port, data }`. Returns the worker, and promises of its first message and of its exit.
 */
export function inWorker(body, data) {
  const from = (specifier) => `await import(${JSON.stringify(import.meta.resolve(specifier))})`;
  const source = `(async () => {
    const { parentPort: port, workerData: data } = require('node:worker_threads');
    const { StridedMemoryView: View } = ${from('@strided/memoryview')};
    const tools = { ...${from('@strided/buffer')}, ...${from('@strided/dlpack')} };
    const { testAddon } = ${from('../support/c-addon.mjs')};
    const post = (message, transfer) => port.postMessage(message, transfer);
    await (${body})({ ...tools, View, testAddon, post, port, data });
  })()`;
  const worker = new Worker(source, { eval: true, workerData: data });
  const message = new Promise((resolve) => worker.once('message', resolve));
  return { worker, message, exit: once(worker, 'exit') };
}

/** Moves an array's bytes to a new buffer through a byte stream, as every Node can. */
export async function throughByteStream(array) {
  let controller;
  const stream = new ReadableStream({ type: 'bytes', start: (given) => (controller = given) });
  controller.enqueue(array);
  return (await stream.getReader().read()).value;
}
