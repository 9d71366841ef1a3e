import * as withAddon from 'strided';
import { expect, test } from 'vitest';
import { dice } from '../../packages/layout/test/differential/chains.mjs';
import { withoutAddon, withoutWebAssembly } from '../support/backends.mjs';
import { KIND_NAMES, linesOf } from './cases.mjs';

const CASES = Number(process.env.STRIDED_CASES ?? 1500);

test.each(KIND_NAMES)(
  '%s gives the same bits and errors with the addon, WebAssembly and neither',
  async (kind) => {
    const expected = await linesOf(withAddon, dice, kind, CASES);
    // Small copies take the loops anyway, so fewer cases do without WebAssembly.
    for (const [strided, count] of [
      [withoutAddon, CASES],
      [withoutWebAssembly, CASES / 3],
    ]) {
      const found = await linesOf(strided, dice, kind, count);
      const differing = found.flatMap((line, at) =>
        line === expected[at] ? [] : [[expected[at], line]],
      );
      expect(differing.slice(0, 5)).toEqual([]);
    }
    expect(expected.filter((line) => line.includes('ERR_')).length).toBeLessThan(CASES / 10);
  },
);
