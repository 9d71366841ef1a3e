import fc from 'fast-check';

/** Strings made of the tokens of a grammar, in any order. */
export function soup(tokens) {
  return fc.string({ unit: fc.constantFrom(...tokens), maxLength: 8 });
}

/** Typestrs that are valid, or nearly. */
export const anyTypestr = fc
  .tuple(
    fc.constantFrom('<', '>', '|', '=', '', '!'),
    fc.constantFrom(...'biufcmMOSUVtx'),
    fc.oneof(fc.constantFrom('1', '2', '4', '8', '16'), soup([...'0123489-. '])),
    fc.constantFrom('', '', '', '', '[ns]', '[25D]', '[1s]', '[xs]', '[', '\n'),
  )
  .map((parts) => parts.join(''));

const numberTypes = ['i2', 'i4', 'i8', 'u2', 'u4', 'u8', 'f2', 'f4', 'f8', 'c8', 'c16'];

/** Every typestr of a number that NumPy has. */
export const NUMBER_TYPESTRS = [
  '|b1',
  '|i1',
  '|u1',
  ...numberTypes.flatMap((t) => [`<${t}`, `>${t}`]),
];

/** Valid nested records, in the list form that NumPy also takes. */
export const recordSpec = fc.letrec((tie) => ({
  record: fc
    .array(
      fc.tuple(
        fc.oneof(
          { maxDepth: 2 },
          { arbitrary: fc.constantFrom(...NUMBER_TYPESTRS, '|V3'), weight: 4 },
          tie('record'),
        ),
        fc.constantFrom([], [], [], [1], [3], [2, 2]),
      ),
      { minLength: 1, maxLength: 4 },
    )
    .map((fields) => fields.map(([type, shape], i) => [`field${i}`, type, shape])),
})).record;
