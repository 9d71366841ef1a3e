import { expect, test } from 'vitest';
import { staleFiles, versionProblem, writeFiles } from '../../scripts/lib/generate.mjs';
import { directoryWith } from './projects.js';

const generated = (code, version) => ({ modules: [['src/slots.ts', code]], others: [], version });

function checkoutOf(output) {
  const checkout = directoryWith();
  writeFiles(staleFiles(output, checkout), checkout);
  return checkout;
}

test('an edited or missing file is stale, until it is written again', () => {
  const output = generated('const A = 1;', 2);
  const checkout = checkoutOf(output);
  expect(staleFiles(output, checkout)).toEqual([]);
  writeFiles([['src/slots.ts', 'const A = 7;']], checkout);
  expect(staleFiles(output, checkout)).toEqual(output.modules);
  expect(staleFiles(output, directoryWith())).toContainEqual(output.modules[0]);
});

test('a changed boundary needs a higher protocol version, but a changed comment does not', () => {
  const checkout = checkoutOf(generated('const A = 1;', 2));
  expect(versionProblem(generated('const A = 7;', 2), checkout)).toMatch(
    /raise PROTOCOL .* above 2/,
  );
  expect(versionProblem(generated('const A = 7;', 3), checkout)).toBeUndefined();
  expect(versionProblem(generated('/** One. */ const A = 1;', 2), checkout)).toBeUndefined();
});
