import { dtype, StridedLayout, slice } from '@strided/layout';
import { descrOf, dtypeFromInterface, readElement, writeElement } from '@strided/layout/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyTypestr, recordSpec, soup } from './support/arbitraries.js';
import { unlessRefused, viewOf } from './support/helpers.js';

/** Runs `check` on many inputs. It returns whether its input was accepted, as a fair share must be. */
function fuzz(arbitraries, check, numRuns = 10_000) {
  let accepted = 0;
  const property = fc.property(...arbitraries, (...inputs) => {
    if (check(...inputs)) accepted++;
  });
  fc.assert(property, { seed: 11, numRuns });
  expect(accepted).toBeGreaterThan(numRuns / 50);
}

const cube = StridedLayout.dense([4, 5, 6], 4);

test('any index string is refused, or selects bytes of its parent', () => {
  const text = soup([
    ':',
    ':',
    ',',
    ',',
    '...',
    '.',
    '-',
    '+',
    '0',
    '1',
    '3',
    '9'.repeat(17),
    ' ',
    'None',
    'e',
    '\n',
    '٣',
  ]);
  fuzz([fc.oneof(text, text, fc.string({ unit: 'binary' }))], (index) => {
    const part = unlessRefused(() => cube.sliced(index));
    if (part === null) return false;
    expect(part.requiredSizeInBytes()).toBeLessThanOrEqual(480);
    expect(part.isUnique).toBe(true);
    return true;
  });
});

test('an index string means what the same terms mean as arguments', () => {
  const part = fc.option(fc.oneof(fc.integer({ min: -7, max: 7 }), fc.maxSafeInteger()));
  const term = fc.oneof(part, fc.array(part, { minLength: 2, maxLength: 3 }));
  fuzz([fc.array(term, { minLength: 1, maxLength: 4 }), fc.constantFrom('', ' ')], (terms, gap) => {
    const text = terms.map((t) => (Array.isArray(t) ? t.join(`${gap}:`) : `${t}`)).join(`,${gap}`);
    const parsed = unlessRefused(() => cube.sliced(text));
    const direct = unlessRefused(() =>
      cube.sliced(...terms.map((t) => (Array.isArray(t) ? slice(...t) : t))),
    );
    expect(`${parsed}`).toBe(`${direct}`);
    return parsed !== null;
  });
});

function survivesRoundTrips(type) {
  if (type === null) return false;
  expect(Number.isSafeInteger(type.itemsize) && type.itemsize > 0).toBe(true);
  expect(dtypeFromInterface(type.typestr, descrOf(type)).itemsize).toBe(type.itemsize);
  expect(dtype(structuredClone(type.toJSON())).equals(type)).toBe(true);
  return true;
}

test('any typestr is refused, or gives a dtype that survives a round trip', () => {
  fuzz([fc.oneof(anyTypestr, anyTypestr, fc.string())], (text) =>
    survivesRoundTrips(unlessRefused(() => dtypeFromInterface(text))),
  );
});

test('any descr or spec is refused, or gives a dtype that survives a round trip', () => {
  const junk = fc.anything({
    withBigInt: true,
    withSparseArray: true,
    withNullPrototype: true,
    maxDepth: 1,
  });
  const often = (arbitrary) => fc.oneof({ arbitrary, weight: 8 }, junk);
  const name = often(fc.constantFrom('', 'a', 'b', '__proto__', ['title', 'c']));
  const size = often(fc.oneof(fc.integer({ min: -1, max: 9 }), fc.maxSafeNat()));
  const { spec } = fc.letrec((tie) => {
    const type = fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom('<f4', '|V3', '>i2'),
      often(anyTypestr),
      tie('spec'),
    );
    const entry = fc.oneof(
      fc.tuple(name, type),
      fc.tuple(name, type, fc.array(size, { maxLength: 2 })),
    );
    const fields = fc.array(often(fc.record({ name, dtype: type, offset: size })), {
      maxLength: 2,
    });
    return {
      spec: fc.oneof(
        fc.array(often(entry), { maxLength: 3 }),
        fc.record({ fields, itemsize: size }),
      ),
    };
  });
  const check = (descr, align) => {
    const type = unlessRefused(() => dtype(descr, { align }));
    survivesRoundTrips(unlessRefused(() => dtypeFromInterface(type?.typestr ?? '|V4', descr)));
    return survivesRoundTrips(type);
  };
  fuzz([often(spec), fc.boolean()], check, 6000);
});

test('any value is written so that it reads back, or nothing is written', () => {
  const check = (spec, junk, position) => {
    const type = dtype(spec);
    const value = readElement(type, viewOf(Array(type.itemsize).fill(1)), 0);
    const { name } = type.fields[position % type.fields.length];
    const data = viewOf(Array(type.itemsize).fill(0x22));
    if (unlessRefused(() => writeElement(type, data, 0, { ...value, [name]: junk })) === null) {
      expect(new Uint8Array(data.buffer).every((byte) => byte === 0x22)).toBe(true);
      return false;
    }
    expect({ ...readElement(type, data, 0), [name]: null }).toEqual({ ...value, [name]: null });
    return true;
  };
  const junk = fc.oneof(
    fc.nat(300),
    fc.anything({ withBigInt: true, withTypedArray: true, maxDepth: 1 }),
  );
  fuzz([recordSpec, junk, fc.nat()], check, 3000);
});
