// Cuts and changes the bytes of a file, as every format is tested.
import { openTensors } from '@strided/files';
import { StridedError } from '@strided/layout';
import { expect, test } from 'vitest';
import { seeded } from '../../../bench/lib/random.mjs';

/** The errors from reading all of it. Any that is not Strided's fails the test. */
function errorsOf(bytes) {
  const errors = [];
  const attempt = (action) => {
    try {
      action();
    } catch (error) {
      if (!(error instanceof StridedError)) throw error;
      errors.push(error.code);
    }
  };
  attempt(() => {
    using opened = openTensors(bytes);
    for (const name of opened.names) {
      attempt(() => {
        using array = opened.get(name);
        // A broadcast tensor may have any size.
        if (array.size <= bytes.length) array.copy().close();
        if (opened.info(name).valueShape) opened.get(name, { dtype: 'float32' }).close();
      });
    }
  });
  return errors;
}

/** Declares the tests of one sample. `marks` are the bytes that mean most in its format. */
export function testDamage(sample, marks = '09-,:()[]{}\'"\\O') {
  test('is refused wherever it is cut', () => {
    for (let length = 0; length < sample.length; length++) {
      expect(errorsOf(sample.subarray(0, length)), `${length} bytes`).toEqual(['ERR_FORMAT']);
    }
  });

  test('is read or refused, after seeded changes', () => {
    const random = seeded(14);
    const below = (count) => Math.floor(random() * count);
    const usual = Buffer.from(`\0\x01\xff\x7f${marks}`, 'latin1');
    const codes = new Set();
    for (let round = 0; round < Number(process.env.STRIDED_FUZZ_ROUNDS ?? 4000); round++) {
      const bytes = Buffer.from(sample);
      for (let changes = 1 + below(3); changes > 0; changes--) {
        const at = below(bytes.length);
        bytes.fill(
          below(2) ? below(256) : usual[below(usual.length)],
          at,
          Math.min(at + [1, 1, 2, 4, 8][below(5)], bytes.length),
        );
      }
      for (const code of errorsOf(bytes)) codes.add(code);
    }
    codes.delete('ERR_DTYPE');
    expect([...codes]).toEqual(['ERR_FORMAT']);
  });
}
