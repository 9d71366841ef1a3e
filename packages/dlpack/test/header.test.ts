import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { afterAll, describe, expect, test } from 'vitest';
import { venvPython } from '../../../scripts/lib/venv.mjs';
import { buildAddon, strictFlags } from '../../../test/support/c-addon.mjs';
import { outputOf, root, runScenario } from '../../../test/support/child.js';
import { c, withoutLeaks } from './support.js';

withoutLeaks();

const directory = mkdtempSync(join(tmpdir(), 'strided-header-'));
afterAll(() => rmSync(directory, { recursive: true }));

const findHeaders =
  'import importlib.util as u; print(u.find_spec("tvm_ffi").submodule_search_locations[0])';
const include = join((await outputOf(venvPython, ['-c', findHeaders])).trim(), 'include');
const official = join(include, 'dlpack/dlpack.h');

async function layouts([compiler, ...language], flags) {
  const program = join(directory, 'layouts');
  const source = join(root, 'packages/dlpack/test/layouts.c');
  await outputOf(compiler, [...language, ...strictFlags, ...flags, source, '-o', program]);
  return outputOf(program, []);
}

describe.each([
  ['C99', [process.env.CC ?? 'cc', '-std=c99']],
  ['C++11', [process.env.CXX ?? 'c++', '-std=c++11', '-xc++']],
])('as %s', (_, compiler) => {
  test("the header's structs are DLPack's, whichever header comes first", async () => {
    const alone = await layouts(compiler, []);
    expect(alone).toContain('sizeof(DLManagedTensorVersioned) 80\n');
    expect(alone).toContain('capsule 737472696465642e 646c7061636b2e31 8 16 24\n');
    expect(await layouts(compiler, ['-DEXPECT_OFFICIAL', '-include', official])).toBe(alone);
    expect(await layouts(compiler, ['-DEXPECT_OFFICIAL', '-isystem', include])).toBe(alone);
    expect(await layouts(compiler, [`-DLATER_HEADER="${official}"`])).toBe(alone);
  });
});

describe('the example addon', () => {
  const addon = createRequire(import.meta.url)(buildAddon('examples/c-addon/addon.c'));

  test('runs as its page says', async () => {
    expect(
      await runScenario(join(root, 'examples/c-addon/main.mjs'), { env: { FORCE_COLOR: '0' } }),
    ).toBe(
      'made in C:   [ [ 0, 1, 2 ], [ 3, 4, 5 ] ]\nscaled in C: [ [ 0, 1, 20 ], [ 30, 4, 50 ] ]\n',
    );
  });

  test('follows negative strides', () => {
    using view = StridedMemoryView.from(addon.ramp(2, 2));
    addon.scale(toCapsule(view.sliced('::-1', '1:')), 2);
    expect(view.toArray().flat()).toEqual([0, 2, 2, 6]);
  });

  test('follows NULL strides and a byte offset', () => {
    const values = Float32Array.of(1, 2, 3, 4, 5, 6, 7);
    const fields = { values, dtype: [2, 32, 1], shape: [2, 3], byteOffset: 4, noDeleter: true };
    const { capsule, block } = c.produce({ ...fields, legacy: true });
    addon.scale(capsule, 10);
    expect([...c.read(block, values)]).toEqual([1, 20, 30, 40, 50, 60, 70]);
  });

  test('lets go of what it refuses', () => {
    using view = StridedMemoryView.from(addon.ramp(2, 2));
    expect(() => addon.scale(toCapsule(view.broadcastTo([2, 2])), 2)).toThrow('writable');
    expect(() => addon.scale(toCapsule(view.view({ dtype: 'int32' })), 2)).toThrow('float32');
    expect(() => addon.scale(view, 2)).toThrow('toCapsule()');
  });
});
