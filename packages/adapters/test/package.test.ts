import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { browserBundle } from '../../../test/support/backends.mjs';
import { runSource } from '../../../test/support/child.js';

const manifest = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));

const ADAPTERS = [
  ['arrow', 'Arrow', 'apache-arrow'],
  ['ndarray', 'Ndarray', 'ndarray'],
  ['onnxruntime', 'Ort', 'onnxruntime-node'],
  ['sharp', 'Sharp', 'sharp'],
  ['stdlib', 'Stdlib', '@stdlib/ndarray'],
  ['tfjs', 'Tfjs', '@tensorflow/tfjs-core'],
  ['transformers', 'Transformers', '@huggingface/transformers'],
  ['zarrita', 'Zarrita', 'zarrita'],
];

/** A module hook that prints each package that a file of Strided imports. */
const HOOK = `
  import { writeSync } from 'node:fs';
  export function resolve(specifier, context, next) {
    const isOurs = /\\/packages\\/[^/]+\\/dist\\//.test(context.parentURL);
    if (isOurs && !context.parentURL.includes('node_modules')) writeSync(1, specifier + '\\n');
    return next(specifier, context);
  }`;

test.concurrent.each(ADAPTERS)(
  '/%s exports its two functions, and loads its own framework alone',
  async (subpath, suffix, framework) => {
    const output = await runSource(`
      import { register } from 'node:module';
      register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(HOOK)}`)});
      console.log(Object.keys(await import('@strided/adapters/${subpath}')).join());`);
    const lines = output.trim().split('\n');
    expect(lines.pop()).toBe(`from${suffix},to${suffix}`);
    const outside = lines.filter((line) => !/^(\.|node:|@strided\/)/.test(line));
    expect([...new Set(outside.map((line) => /^(@[^/]+\/)?[^/]+/.exec(line)[0]))]).toEqual([
      framework,
    ]);
    const built = readFileSync(new URL(`../dist/${subpath}.js`, import.meta.url), 'utf8');
    expect(built).not.toMatch(/\/internal["']/);
  },
);

test('only /videoframe brings in @strided/image, and a bundle of it leaves out resizing', async () => {
  const subpaths = Object.entries(manifest.exports).filter(([, entry]) => entry.default);
  const users = subpaths.filter(([, entry]) =>
    readFileSync(new URL(`../${entry.default}`, import.meta.url), 'utf8').includes(
      '@strided/image',
    ),
  );
  expect(users.map(([subpath]) => subpath)).toEqual(['./videoframe']);
  const [other, own] = await Promise.all(
    ['imagedata', 'videoframe'].map((name) =>
      browserBundle(`export * from '@strided/adapters/${name}'`),
    ),
  );
  expect([other, own].map((text) => text.includes('packages/image/'))).toEqual([false, true]);
  expect(own).not.toContain('shortestEdge');
});

test('installing the package installs no framework', () => {
  expect(Object.keys(manifest.dependencies)).toEqual(['@strided/layout', '@strided/memoryview']);
  const peers = Object.keys(manifest.peerDependencies);
  expect(peers).toEqual(expect.arrayContaining(ADAPTERS.map(([, , framework]) => framework)));
  expect(peers.filter((peer) => !manifest.peerDependenciesMeta[peer]?.optional)).toEqual([]);
});
