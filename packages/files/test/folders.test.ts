// Which model a folder stands for.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeSafetensors, openSafetensors, openTensors } from '@strided/files';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { newDirectory, py } from './support.js';

const holding = (number, ...names) =>
  encodeSafetensors(Object.fromEntries(names.map((name) => [name, Uint8Array.of(number)])));

function valuesIn(path) {
  using opened = openSafetensors(path);
  return opened.names.map((name) => opened.get(name).get(0));
}

describe.each(['model', 'diffusion_pytorch_model'])('a sharded %s', (stem) => {
  function sharded() {
    const folder = newDirectory();
    const [a, b] = [1, 2].map((number) => `${stem}-0000${number}-of-00002.safetensors`);
    const [whole, index, ...shards] = [
      `${stem}.safetensors`,
      `${stem}.safetensors.index.json`,
      a,
      b,
    ].map((name) => join(folder, name));
    writeFileSync(index, JSON.stringify({ weight_map: { a, b } }));
    writeFileSync(shards[0], holding(1, 'a'));
    writeFileSync(shards[1], holding(1, 'b'));
    return { folder, whole, index, shards };
  }

  test('gives way to the whole file once its shards are gone', () => {
    const { folder, whole, shards } = sharded();
    writeFileSync(whole, holding(2, 'a', 'b'));
    for (const shard of shards) {
      rmSync(shard);
      expect(valuesIn(folder)).toEqual([2, 2]);
    }
  });

  test('is refused beside a whole file, until one is named', () => {
    const { folder, whole, index } = sharded();
    writeFileSync(whole, holding(2, 'a', 'b'));
    const both = `"${stem}.safetensors" and the shards of "${stem}.safetensors.index.json"`;
    for (const open of [openSafetensors, openTensors])
      expectError(() => open(folder), 'ERR_FORMAT', both);
    expect([...valuesIn(whole), ...valuesIn(index)]).toEqual([2, 2, 1, 1]);
  });

  test('counts beside a whole file that is cut short', () => {
    const { folder, whole } = sharded();
    writeFileSync(whole, holding(2, 'a', 'b').subarray(0, -1));
    expect(valuesIn(folder)).toEqual([1, 1]);
  });

  test('may have the whole file as its only shard', () => {
    const { folder, whole, index } = sharded();
    writeFileSync(whole, holding(2, 'a'));
    writeFileSync(index, JSON.stringify({ weight_map: { a: `${stem}.safetensors` } }));
    expect(valuesIn(folder)).toEqual([2]);
  });

  test('with no index names that as the cause, even with one shard left', () => {
    const { folder, index, shards } = sharded();
    for (const path of [index, shards[0]]) {
      rmSync(path);
      const cause = `no index; fetch "${stem}.safetensors.index.json"`;
      expectError(() => openSafetensors(folder), 'ERR_FORMAT', cause);
    }
  });

  test('may have the numbers in its index that Python adds to JSON', () => {
    const { folder, index } = sharded();
    const source = `
      metadata = {'loss': np.nan, 'best': -np.inf, 'all': [np.inf], 'note': 'a "NaN", b: NaN, \\\\'}
      with open(index, 'w') as file:
          json.dump({'metadata': metadata, **json.loads(text)}, file, indent=2)`;
    py.exec(source, { index, text: readFileSync(index, 'utf8') });
    using opened = openSafetensors(folder);
    expect([opened.names, opened.metadata]).toEqual([
      ['a', 'b'],
      { loss: 'NaN', best: '-Infinity', all: '["Infinity"]', note: 'a "NaN", b: NaN, \\' },
    ]);
  });
});
