import { inspect } from 'node:util';
import { SharedMemoryResource } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { nativeTest } from '../../../test/support/declared.js';
import { expectError } from '../../../test/support/errors.js';
import { summary } from './support.js';

const printed = (view) => inspect(view).split('\n').slice(1).join('\n');

describe('text', () => {
  test('strings make an array as wide as the longest, in code points', () => {
    const words = [
      ['a', '😀é😀'],
      ['', 'b\0c'],
    ];
    expect(summary(View.fromArray(words))).toEqual(['<U3', [2, 2], words]);
    expect(summary(View.fromArray(''))).toEqual(['<U1', [], '']);
  });

  test.each(['<U5', '>U5'])('an element of %s is a string', (dtype) => {
    const view = View.zeros([3], dtype).fill('hello');
    view.set([1], 'hi');
    expect([view.get(1), ...view]).toEqual(['hi', 'hello', 'hi', 'hello']);
    expect([view.equals(['hello', 'hi', 'hello']), view.equals(['', '', ''])]).toEqual([
      true,
      false,
    ]);
    expect(printed(view)).toBe("['hello',    'hi', 'hello']");
  });

  test('a string that would not read back is refused, and nothing is written', () => {
    const view = View.fromArray(['abc']);
    expectError(() => view.set([0], 'abcd'), 'ERR_OVERFLOW', /'abcd' has 4 characters.*<U3/);
    expectError(() => view.fill('a\0'), 'ERR_ARGUMENT', 'NUL');
    expectError(() => view.set([0], 7), 'ERR_ARGUMENT', 'takes a string');
    expectError(() => View.fromArray(['a', null] as never), 'ERR_ARGUMENT', /at \[1\].*null/);
    expectError(() => View.fromArray(['abcd'], '<U3'), 'ERR_OVERFLOW');
    expectError(() => View.stack([view, ['abcd']]), 'ERR_OVERFLOW');
    expectError(() => view.copyFrom(View.fromArray(['abcd']), { cast: true }), 'ERR_OVERFLOW');
    expect(view.toArray()).toEqual(['abc']);
  });

  test('a long string is read whole', () => {
    const text = 'a😀'.repeat(200_000);
    expect(View.fromArray([text]).get(0)).toBe(text);
  });

  test('numbers that are no characters are not shown as any', () => {
    const view = View.fromArray(['a']).view({ dtype: '>U1' });
    expectError(() => view.get(0), 'ERR_DTYPE', /0x61000000 is no character/);
  });

  test('it is padded, joined, picked and cast to other text, but never to numbers', () => {
    const [short, long] = [View.fromArray(['a']), View.fromArray(['bcd'], '>U3')];
    expect(summary(View.stack([['a'], ['bc', 'def']], { pad: {} }))).toEqual([
      '<U3',
      [2, 2],
      [
        ['a', ''],
        ['bc', 'def'],
      ],
    ]);
    expect(View.concat([short, long], { dtype: '<U4' }).toArray()).toEqual(['a', 'bcd']);
    expect(long.take([0, 0], { dtype: '<U9' }).toArray()).toEqual(['bcd', 'bcd']);
    expect(summary(long.copy({ dtype: '<U3' }))).toEqual(['<U3', [1], ['bcd']]);
    expectError(() => short.copy({ dtype: 'uint32' }), 'ERR_DTYPE');
  });

  test('a field of text is a string, and one of bytes stays bytes but prints as text', () => {
    const value = { names: ["it's", 'é'], code: Uint8Array.of(65, 0xff, 10, 0, 0) };
    const view = View.fromArray(
      [value],
      [
        ['names', '>U4', [2]],
        ['code', '|S5'],
      ],
    );
    expect([view.get(0), view.field('names').get(0, 1)]).toEqual([value, 'é']);
    expect(printed(view)).toBe(String.raw`[(['it\'s', 'é'], b'A\xff\x0a')]`);
  });
});

describe.each(['<M8[D]', '>M8[ns]', '<m8[25s]'])('%s', (dtype) => {
  const counts = [1n, -(2n ** 62n) - 1n];
  const times = () => View.fromArray(counts, dtype);

  test('reads and writes as int64 counts', () => {
    const view = times();
    expect([view.toArray(), view.get(0)]).toEqual([counts, 1n]);
    view.set([1], -(2n ** 63n));
    expect(printed(view)).toBe('[  1, NaT]');
    expectError(() => view.set([0], 0.5), 'ERR_ARGUMENT');
  });

  test('keeps its unit through copies, batches and the array interface', () => {
    const results = [
      times().sliced('::-1').copy().sliced('::-1'),
      times().take([0, 1]),
      View.stack([times(), [5n]], { pad: { value: 7n } }).sliced(0),
      View.concat([times().sliced(':1'), times().sliced('1:')]),
      View.from(times()),
    ];
    for (const view of results) expect(summary(view)).toEqual([dtype, [2], counts]);
  });

  nativeTest('keeps its unit on the way to a thread, a process or another library', () => {
    using shared = times().copy({ memoryResource: new SharedMemoryResource() });
    using opened = View.fromIpcDescriptor(JSON.parse(JSON.stringify(shared.ipcDescriptor())));
    const claimed = View.fromShared(structuredClone(times().share()));
    using described = View.fromArrayInterface(shared.__array_interface__);
    for (const view of [opened, claimed, described])
      expect(summary(view)).toEqual([dtype, [2], counts]);
  });

  test('casts to and from numbers as its counts, and to the other byte order', () => {
    const swapped = (dtype[0] === '<' ? '>' : '<') + dtype.slice(1);
    expect(times().copy({ dtype: 'int64' }).toArray()).toEqual(counts);
    expect(times().copy({ dtype: swapped }).toArray()).toEqual(counts);
    expect(View.fromArray(counts).copy({ dtype }).equals(times())).toBe(true);
    expect(times().take([0], { dtype: 'float64', scale: 0.5 }).toArray()).toEqual([0.5]);
    expect(View.concat([times(), Int8Array.of(3)], { dtype }).toArray()).toEqual([...counts, 3n]);
  });

  test.each(['<M8[s]', '<m8[D]'])('is never cast to %s', (other) => {
    const out = View.zeros([2], other);
    expectError(() => times().copy({ dtype: other }), 'ERR_DTYPE', /astype/);
    expectError(() => out.copyFrom(times(), { cast: true }), 'ERR_DTYPE');
    expectError(() => times().take([0, 1], { out }), 'ERR_DTYPE');
    expectError(() => View.stack([times(), out]), 'ERR_DTYPE');
    expectError(() => View.stack([times(), out], { dtype }), 'ERR_DTYPE');
    expect(out.toArray()).toEqual([0n, 0n]);
  });
});
