import { expect, test } from 'vitest';
import { MEMORY_CASES } from '../../../bench/pictures/cases.mjs';
import { watched } from '../../../test/backends/watched.mjs';
import { browserBundle, copyWith } from '../../../test/support/backends.mjs';
import { runScenario } from '../../../test/support/child.js';
import { MODULE } from '../src/javascript/generated/module.js';
import { noise, pictureOf } from './support.mjs';

test.each(Object.keys(MEMORY_CASES))('%s takes under 4 MiB beside its two sides', async (name) => {
  const env = { STRIDED_NUM_THREADS: '1' };
  const printed = await runScenario('bench/pictures/extra-memory.mjs', { args: [name], env });
  expect(JSON.parse(printed)).toBeLessThan(4 * 2 ** 20);
});

test('a bundle has nothing of the package unless it uses it', async () => {
  const bundled = (name) => browserBundle(`export { ${name} } from 'strided'`, { minify: true });
  const [used, unused] = await Promise.all(['resize', 'StridedMemoryView'].map(bundled));
  for (const mark of [MODULE, 'lanczos', 'shortestEdge', 'pictures are converted'])
    expect([used.includes(mark), unused.includes(mark)], mark.slice(0, 30)).toEqual([true, false]);
  expect(unused).not.toContain('bt709');
});

test('without the addon the kernels are WebAssembly, whose memory is made once', () => {
  const [webAssembly, seen] = watched(WebAssembly);
  const strided = copyWith(webAssembly);
  const picture = pictureOf(strided, { shape: [1080, 1920, 3] });
  for (const size of [
    [224, 224],
    [2000, 3000],
    [10, 1900],
  ])
    strided.resize(picture, { size });
  strided.fromYuv(noise(6000), { format: 'NV12', width: 80, height: 50, matrix: 'bt709' });
  for (const kernel of ['across', 'down', 'yuv']) expect(seen.calls[kernel]).toBeGreaterThan(0);
  // The copies have a module too.
  expect(seen.memories.length).toBeLessThanOrEqual(2);
});
