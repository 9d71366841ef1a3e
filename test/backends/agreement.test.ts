import * as withAddon from 'strided';
import { expect, test } from 'vitest';
import { dice } from '../../packages/layout/test/differential/chains.mjs';
import { withoutAddon } from '../support/backends.mjs';
import { KIND_NAMES, linesOf } from './cases.mjs';

const CASES = Number(process.env.STRIDED_CASES ?? 1500);

test.each(KIND_NAMES)('%s gives the same bits and errors on both back ends', async (kind) => {
  const expected = await linesOf(withAddon, dice, kind, CASES);
  const found = await linesOf(withoutAddon, dice, kind, CASES);
  const differing = expected.flatMap((line, at) => (line === found[at] ? [] : [[line, found[at]]]));
  expect(differing.slice(0, 5)).toEqual([]);
  expect(expected.filter((line) => line.includes('ERR_')).length).toBeLessThan(CASES / 10);
});
