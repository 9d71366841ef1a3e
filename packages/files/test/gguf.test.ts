// GGUF files, as the gguf package writes and reads them.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { openTensors, openTensorsAsync } from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { runSource } from '../../../test/support/child.js';
import { expectError } from '../../../test/support/errors.js';
import { file, py, SMALL_GGUF, value, written } from './support.js';

const DECODED = 'Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K IQ4_NL IQ4_XS MXFP4'.split(' ');
const SIZES = value(
  '{kind.name: sizes for kind, sizes in gguf.GGML_QUANT_SIZES.items() if sizes[0] > 1}',
);

py.exec(`
  def random_blocks(kind, *shape):
      """Any bytes, but for scales that are not finite, whose NaNs each CPU signs in its own way."""
      size, random = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[kind]][1], np.random.default_rng(1)
      blocks = random.integers(0, 256, (*shape, size), 'u1')
      if kind != 'MXFP4':
          blocks[..., 1::2] &= np.where(blocks[..., 1::2] & 0x7c == 0x7c, 0xfb, 0xff).astype('u1')
      return blocks.reshape(*shape[:-1], -1), kind

  def judged(path, name):
      [tensor] = [each for each in gguf.GGUFReader(path).tensors if each.name == name]
      with np.errstate(over='ignore'):
          return gguf.dequantize(tensor.data, tensor.tensor_type)
`);

const digest = (view) =>
  createHash('sha256')
    .update(view.contiguous().view({ dtype: 'uint8' }).toTypedArray())
    .digest('hex');
const judged = (path, name, rest = '') =>
  View.from(py.eval(`judged(path, name)${rest}`, { path, name }));
const quantised = written(
  'a.gguf',
  'write_gguf(path, {kind: random_blocks(kind, 3, 50, 4) for kind in kinds})',
  { kinds: Object.keys(SIZES) },
);

describe.each(Object.entries(SIZES))('a %s tensor', (kind, [values, bytes]) => {
  test('comes as its blocks', () => {
    using opened = openTensors(quantised);
    const { dtype, ...info } = opened.info(kind);
    expect([dtype.name, info]).toEqual([
      `|V${bytes}`,
      { shape: [3, 50, 4], storedAs: kind, valueShape: [3, 50, 4 * values] },
    ]);
    const blocks = py.eval(
      'next(t.data for t in gguf.GGUFReader(path).tensors if t.name == kind)',
      { path: quantised, kind },
    );
    expect(opened.get(kind).view({ dtype: 'uint8' }).equals(blocks)).toBe(true);
  });

  test(
    DECODED.includes(kind) ? 'gives the bits of gguf.dequantize' : 'is refused as values',
    async () => {
      using opened = openTensors(quantised);
      const get = () => opened.get(kind, { dtype: 'float32' });
      if (!DECODED.includes(kind)) return expectError(get, 'ERR_DTYPE', `${kind} blocks`);
      using mapped = openTensors(quantised, { mmap: true });
      const expected = judged(quantised, kind);
      for (const array of [get(), await mapped.getAsync(kind, { dtype: 'float32' })])
        expect([array.shape, digest(array)]).toEqual([expected.shape, digest(expected)]);
      expect(digest(opened.get(kind, { dtype: 'bfloat16', rows: [1, 3] }))).toBe(
        digest(judged(quantised, kind, '[1:].astype(ml_dtypes.bfloat16).view("u2")')),
      );
    },
  );
});

test.each([{ STRIDED_BACKEND: 'javascript' }, { STRIDED_ISA: 'portable' }])(
  '%j gives the same bits',
  async (env) => {
    const source = `
    import { createHash } from 'node:crypto';
    import { openTensors } from 'strided';
    const opened = openTensors(${JSON.stringify(quantised)});
    for (const kind of ${JSON.stringify(DECODED)}) {
      const array = await opened.getAsync(kind, { dtype: 'float32' });
      console.log(createHash('sha256').update(array.toTypedArray()).digest('hex'));
    }`;
    expect((await runSource(source, { env })).trim().split('\n')).toEqual(
      DECODED.map((kind) => digest(judged(quantised, kind))),
    );
  },
);

test('a tensor of many pieces is decoded whole, also in parallel ranges', async () => {
  const path = written('a.gguf', "write_gguf(path, {'a': random_blocks('Q8_0', 5003, 101)})");
  const expected = digest(judged(path, 'a'));
  for (const source of [path, new Blob([readFileSync(path)])]) {
    using opened = await openTensorsAsync(source);
    using array = await opened.getAsync('a', { dtype: 'float32' });
    expect(digest(array)).toBe(expected);
  }
});

test('rows of a tensor with one axis count what is given: values, or blocks', () => {
  const path = written('a.gguf', "write_gguf(path, {'a': random_blocks('Q4_0', 3)})");
  using opened = openTensors(path);
  for (const rows of [
    [0, 96],
    [31, 33],
    [40, 40],
    [64, 96],
    [96, 96],
  ])
    expect(opened.get('a', { dtype: 'float32', rows }).toArray()).toEqual(
      judged(path, 'a', `[${rows.join(':')}]`).toArray(),
    );
  expect(opened.get('a', { rows: [1, 3] }).shape).toEqual([2]);
  expectError(() => opened.get('a', { rows: [1, 4] }), 'ERR_BOUNDS');
  expectError(() => opened.get('a', { rows: [1, 97], dtype: 'float32' }), 'ERR_BOUNDS');
});

describe.each(['LITTLE', 'BIG'])('a file in %s-endian order', (order) => {
  const path = written(
    'a.gguf',
    `
    def add(writer):
        writer.add_custom_alignment(256)
        for kind, number in dict(uint8=255, int8=-128, uint16=65535, int16=-2, uint32=2 ** 32 - 1, int32=-3, float32=0.5, float64=0.1, bool=True, uint64=2 ** 64 - 1, int64=-4, string='α\\ufeff').items():
            getattr(writer, f'add_{kind}')(kind, number)
        writer.add_array('__proto__', [[1, -2], [3]])
        writer.add_array('words', [f'w{i}' for i in range(200_000)])
    numbers = np.arange(-12, 12).reshape(2, 3, 4)
    write_gguf(path, {kind: numbers.astype(kind) for kind in kinds}, add, endianess=gguf.GGUFEndian[order])`,
    { order, kinds: ['float32', 'float16', 'float64', 'int8', 'int16', 'int32', 'int64'] },
  );

  test('has its plain tensors in C order', () => {
    for (const source of [path, readFileSync(path), dirname(path)]) {
      using opened = openTensors(source);
      expect(opened.names).toHaveLength(7);
      for (const name of opened.names) {
        const array = opened.get(name);
        expect([array.dtype.name, array.equals(py.eval('numbers.astype(name)', { name }))]).toEqual(
          [name, true],
        );
        expect(Number(opened.get(name, { rows: [1, 2] }).get(0, 0, 1))).toBe(1);
      }
    }
  });

  test('has attributes of their own types', () => {
    using opened = openTensors(path);
    const { words, ...others } = opened.attributes;
    const strings = { 'general.architecture': 'llama', string: 'α\ufeff' };
    expect([words.length, words.at(-1), opened.metadata]).toEqual([200_000, 'w199999', strings]);
    expect(others).toEqual({
      ...strings,
      'general.alignment': 256,
      ...{ uint8: 255, int8: -128, uint16: 65535, int16: -2, uint32: 2 ** 32 - 1, int32: -3 },
      ...{ float32: 0.5, float64: 0.1, bool: true, uint64: 2n ** 64n - 1n, int64: -4 },
      ['__proto__']: [[1, -2], [3]],
    });
  });
});

test('BF16 is bfloat16, and version 2 is read', () => {
  const source =
    "write_gguf(path, {'a': (np.array([[1.5, -2]], ml_dtypes.bfloat16).view('u1'), 'BF16')})";
  const bytes = readFileSync(written('a.gguf', source));
  bytes[4] = 2;
  const array = openTensors(bytes).get('a');
  expect([array.dtype.name, array.toArray()]).toEqual(['bfloat16', [[1.5, -2]]]);
});

describe('a header that is made by hand', () => {
  const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
  const u64 = (number) => Buffer.from(BigUint64Array.of(BigInt(number)).buffer);
  const text = (string) => [u64(string.length), Buffer.from(string)];
  const tensor = (name, shape, type, offset = 0) => [
    text(name),
    u32(shape.length),
    shape.map(u64),
    u32(type),
    u64(offset),
  ];
  const gguf = (tensors, keys, ...rest) =>
    Buffer.concat(
      [Buffer.from('GGUF'), u32(3), u64(tensors), u64(keys), rest, Buffer.alloc(2000)].flat(9),
    );

  test.each([
    [Buffer.from('GGUF\x01\0\0\0'.padEnd(99)), /version 1 of GGUF/],
    [gguf(2 ** 20 + 1, 0), /limit of 1048576 tensors/],
    [gguf(0, 2n ** 63n), /limit of 1048576 keys/],
    [gguf(2 ** 20, 0), /cut short/],
    [gguf(0, 1, u64(2n ** 64n - 1n)), /cut short/],
    [gguf(0, 1, text('a'), u32(9), u32(8), u64(2 ** 40)), /cut short/],
    [gguf(0, 1, text('a'), u32(13)), /type 13 of a value/],
    [gguf(0, 1, text('a'), u32(9), Array(99).fill([u32(9), u64(1)])), /limit of 80 nested/],
    [gguf(0, 2, text('a'), u32(4), u32(1), text('a'), u32(4), u32(1)), /"a" is there twice/],
    [gguf(0, 1, text('general.alignment'), u32(4), u32(0)), /power of two/],
    [gguf(1, 0, tensor('a', Array(65).fill(1), 0)), /limit of 64 axes/],
    [gguf(1, 0, tensor('a', [2 ** 32, 2 ** 32], 0)), /too large/],
    [gguf(1, 0, tensor('a', [0, 2 ** 40, 2 ** 40], 0)), /too large/],
    [gguf(1, 0, tensor('a', [1], 0, 2n ** 64n - 32n)), /cut short, as tensor "a"/],
    [gguf(2, 0, tensor('a', [1], 0), tensor('a', [1], 0)), /"a" is there twice/],
  ])('is refused as number %#', (bytes, message) => {
    expectError(() => openTensors(bytes), 'ERR_FORMAT', message);
  });

  test('may have tensors that fail alone', () => {
    using opened = openTensors(
      gguf(3, 0, tensor('new', [1], 99), tensor('ragged', [33], 2), tensor('a', [], 0)),
    );
    expectError(() => opened.get('new'), 'ERR_DTYPE', /"new".*type 99/);
    expectError(() => opened.info('ragged'), 'ERR_FORMAT', /no whole number of Q4_0/);
    expect(opened.get('a').get()).toBe(0);
  });

  test('is refused past a limit by its count alone, and never aborts a small heap', async () => {
    const list = (type, count, size) =>
      file(
        'a',
        Buffer.concat([
          gguf(0, 1, text('a'), u32(9), u32(type), u64(count)),
          Buffer.alloc(count * size),
        ]),
      );
    const paths = [list(0, 2 ** 24 + 1, 1), list(0, 2 ** 24 - 9, 1), list(9, 2 ** 21, 12)];
    const source = `
      import { openTensors } from 'strided';
      for (const path of ${JSON.stringify(paths)})
        try { openTensors(path); } catch (error) { console.log(error.message); }`;
    const output = await runSource(source, { env: { NODE_OPTIONS: '--max-old-space-size=64' } });
    expect(output.trim().split('\n')).toEqual(
      [/byte 49: .* 16777216 values/, /free heap/, /free heap/].map((each) =>
        expect.stringMatching(each),
      ),
    );
  });
});

test('the event loop turns while a long header in memory is parsed', async () => {
  const path = written('a.gguf', `${SMALL_GGUF.replace("['x', 'yz']", "['x'] * 300_000")}`);
  let turns = 0;
  const ticker = setInterval(() => turns++, 1);
  const opened = await openTensorsAsync(readFileSync(path)).finally(() => clearInterval(ticker));
  expect([opened.attributes.words.length, turns > 0]).toEqual([300_000, true]);
});
