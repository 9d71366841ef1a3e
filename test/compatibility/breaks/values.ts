import type { Break } from './break.js';

const halves = (dtype, bits) => `
  const view = View.fromArray([1.5], '${dtype}');
  console.log(view.toTypedArray()); // Uint16Array(1) [ ${bits} ]`;

const AS_BITS: Break['edit'] = ['view.toTypedArray', "view.view({ dtype: 'uint16' }).toTypedArray"];

/** Options, elements and adapters. */
export const VALUE_BREAKS: Break[] = [
  {
    change: 'an unknown option is refused',
    upgrade: 'correct the key, or take it out',
    code: `
      const copy = View.fromArray([1, 2]).copy({ dtype: 'int8', cast: true });
      console.log(copy.toArray()); // [ 1, 2 ]`,
    error: /ERR_ARGUMENT/,
    edit: [', cast: true', ''],
  },
  {
    change: 'toTypedArray() of bfloat16 is refused',
    upgrade: 'view it as uint16 for the bits',
    code: halves('bfloat16', 16320),
    error: /ERR_DTYPE/,
    edit: AS_BITS,
  },
  {
    change: 'toTypedArray() of float16 is a Float16Array, or is refused where there is none',
    upgrade: 'view it as uint16 for the bits',
    code: halves('float16', 15872),
    error: 'Float16Array' in globalThis ? null : /ERR_DTYPE/,
    edit: AS_BITS,
  },
  {
    change: 'toTypedArray() of big-endian data gives its values',
    upgrade: 'view it as uint16 for the bits',
    code: halves('>i2', 256).replace('1.5', '1'),
    error: null,
    edit: AS_BITS,
  },
  {
    change: 'an element of text is a string',
    upgrade: 'view it as opaque items for the bytes',
    code: `
      const words = View.fromTypedArray(Uint32Array.of(104, 105), { dtype: '<U2' });
      console.log(new DataView(words.get(0).buffer).byteLength); // 8`,
    error: /TypeError/,
    edit: ['words.get', "words.view({ dtype: '|V8' }).get"],
  },
  {
    change: 'an element of a date dtype is a count',
    upgrade: 'view it as opaque items for the bytes',
    code: `
      const days = View.fromTypedArray(BigInt64Array.of(7n), { dtype: '<M8[D]' });
      console.log(days.get(0).at(0)); // 7`,
    error: /TypeError/,
    edit: ['days.get', "days.view({ dtype: '|V8' }).get"],
  },
  {
    change: 'stack refuses a value of a list that does not fit',
    upgrade: 'pass fromArray(list) to have it cast',
    code: `console.log(View.stack([[300, -1]], { dtype: 'uint8' }).toArray()); // [ [ 255, 0 ] ]`,
    error: /ERR_OVERFLOW/,
    edit: ['[300, -1]', 'View.fromArray([300, -1])'],
  },
  {
    change: 'concat refuses a fraction in a list of integers',
    upgrade: 'pass round',
    code: `console.log(View.concat([[1.25], [2]], { dtype: 'int8' }).toArray()); // [ 1, 2 ]`,
    error: /ERR_ARGUMENT/,
    edit: ["'int8'", "'int8', round: 'nearest'"],
  },
  {
    change: 'toEqual compares the dtypes of views',
    upgrade: 'compare toArray()',
    code: `
      import { expect } from 'vitest';
      const [a, b] = ['uint8', 'float32'].map((dtype) => View.fromArray([1, 2], dtype));
      expect(a).toEqual(b);`,
    error: /AssertionError/,
    edit: ['(a).toEqual(b)', '(a.toArray()).toEqual(b.toArray())'],
  },
  {
    change: 'a copy that an adapter had to make is read-only',
    upgrade: 'pass copy: true',
    code: `
      import { fromNdarray } from '@strided/adapters/ndarray';
      import ndarray from 'ndarray';
      const array = ndarray([1, 2]);
      console.log(fromNdarray(array).fill(7).toArray()); // [ 7, 7 ]`,
    error: /ERR_READONLY/,
    edit: ['(array)', '(array, { copy: true })'],
  },
  {
    change: 'fromArrow refuses a table with an integer that float64 would round',
    upgrade: 'pass dtype to allow it',
    code: `
      import { fromArrow } from '@strided/adapters/arrow';
      import { tableFromArrays } from 'apache-arrow';
      const table = tableFromArrays({ id: BigInt64Array.of(2n ** 53n + 1n), x: Float32Array.of(1) });
      console.log(fromArrow(table).get(0, 0)); // 9007199254740992`,
    error: /ERR_OVERFLOW/,
    edit: ['(table)', "(table, { dtype: 'float64' })"],
  },
];
