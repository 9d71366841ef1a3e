// Files that earlier versions of Strided saved. They are never made again.
import { openTensors } from '@strided/files';
import { expect, test } from 'vitest';

const MATRIX = [
  '>i2',
  [
    [1, 2, 3],
    [4, 5, 6],
  ],
];
const ARCHIVE = { matrix: MATRIX, 'α/records': ['record', [{ id: 7n, é: [0.5, 1.5] }]] };
const MODEL = { 'α.ids': ['int32', [7, 8]], weight: ['bfloat16', [1.5, -2]] };

test.each([
  ['first.npy', { arr_0: MATRIX }, {}],
  ['first.npz', ARCHIVE, {}],
  ['first-compressed.npz', ARCHIVE, {}],
  ['second.npz', ARCHIVE, {}],
  ['second-compressed.npz', ARCHIVE, {}],
  [
    'first.safetensors',
    { weight: ['bfloat16', [1.5, -2]], packed: ['float4_e2m1fn_x2', [[0.5, 6]]] },
    { step: '1' },
  ],
  ['appended.npy', { arr_0: ['>i2', [...MATRIX[1], [7, 8, 9]]] }, {}],
  ['whole-model', MODEL, { format: 'pt', step: '1' }],
  ['sharded-model', MODEL, { format: 'pt', step: '1', total_size: '12' }],
])('%s opens whole', (name, tensors, metadata) => {
  using file = openTensors(new URL(`stored/${name}`, import.meta.url));
  const found = file.names.map((each) => [
    each,
    [file.info(each).dtype.name, file.get(each).toArray()],
  ]);
  expect([Object.fromEntries(found), file.metadata]).toEqual([tensors, metadata]);
});
