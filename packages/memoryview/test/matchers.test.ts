import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { directoryWith } from '../../../test/package/projects.js';
import { root, runProgram } from '../../../test/support/child.js';

test("a failed toEqual in Vitest shows both views' values", async () => {
  const entry = JSON.stringify(createRequire(import.meta.url).resolve('@strided/memoryview'));
  const folder = directoryWith({
    'unequal.test.mjs': `import { createRequire } from 'node:module';
      const { StridedMemoryView: View } = createRequire(import.meta.url)(${entry});
      test('rows', () => expect(View.fromArray([[1, 204]])).toEqual(View.fromArray([[1, 205]])));
      test('within', () => expect({ a: View.fromArray(306n) }).toEqual({ a: View.fromArray(307n) }));
      test('dtypes', () => expect(View.zeros([1], 'uint8')).toStrictEqual(View.zeros([1], 'float32')));`,
  });
  const args = [`${root}/node_modules/vitest/vitest.mjs`, 'run', '--globals'];
  const { stderr } = await runProgram(process.execPath, args, {
    cwd: folder,
    env: { NO_COLOR: '1' },
  });
  expect(stderr).toMatch(/^- +205,\n\+ +204,$/m);
  expect(stderr).toMatch(/^- +"data": "307",\n\+ +"data": "306",$/m);
  expect(stderr).toMatch(/^- +"dtype": "float32",\n\+ +"dtype": "uint8",$/m);
});
