import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as layout from '@strided/layout';
import * as internal from '@strided/layout/internal';
import { expect, test } from 'vitest';

test('the public names are these, and are the same objects that siblings import', () => {
  const names = Object.keys(layout).sort();
  expect(names).toEqual(['DType', 'Slice', 'StridedError', 'StridedLayout', 'dtype', 'slice']);
  expect(Object.values(layout).filter((value) => !Object.values(internal).includes(value))).toEqual(
    [],
  );
});

test('the package has no dependencies', () => {
  const manifest = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
  expect(Object.keys(manifest).filter((key) => /dependencies/i.test(key))).toEqual([]);
});

test("the bundle runs where Node's modules and globals do not exist", () => {
  const runner = fileURLToPath(new URL('support/bare-realm.mjs', import.meta.url));
  const program = `
    import { dtype, StridedLayout } from './index.js';
    import { readElement } from './internal.js';
    const point = dtype([['x', 'float16'], ['n', '>i2']]);
    let code;
    try { dtype('float33'); } catch (error) { code = error.code; }
    export default [
      [typeof process, typeof Buffer, typeof require, typeof setTimeout].join(),
      String(StridedLayout.dense([2, 3], point.itemsize).sliced(':, 1')),
      readElement(point, new DataView(Uint8Array.of(0, 0x3e, 1, 0).buffer), 0),
      code,
    ];`;
  const flags = ['--experimental-vm-modules', '--no-warnings'];
  expect(JSON.parse(execFileSync(process.execPath, [...flags, runner, program]))).toEqual([
    'undefined,undefined,undefined,undefined',
    'StridedLayout { shape: [2], strides: [3], itemsize: 4, sliceOffset: 1 }',
    { x: 1.5, n: 256 },
    'ERR_DTYPE',
  ]);
});
