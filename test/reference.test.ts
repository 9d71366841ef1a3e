// The doc comments of the public functions and methods, which make the API reference.
import { expect, test } from 'vitest';
import { callablesOf, entryPoints, exportsOf } from './package/declarations.js';
import {
  claimsOf,
  examplesOf,
  expectExamplesToHold,
  expectNoTypeErrors,
} from './support/manual.js';

const specifiers = [...entryPoints.keys()].filter((each) => /^strided$|adapters/.test(each));

/** `VideoFrameLike` only describes the browser's own class. */
const callables = specifiers
  .flatMap(callablesOf)
  .filter(({ name }) => !name.startsWith('VideoFrameLike.'));

/** An example leaves out the imports of Strided's own names. */
function withImports(code) {
  const words = new Set(code.replace(/^import .*/gm, '').match(/(?<!\w|[\w)\]]\.)\w+/g));
  const own = new Set(code.match(/(?<=^(import|const) \{[^}]*)\w+/gm));
  const imports = specifiers.map((specifier) => {
    const names = [...exportsOf(specifier)]
      .filter(([name]) => words.has(name) && !own.has(name))
      .map(([name, { isValue }]) => (isValue ? name : `type ${name}`));
    return names.length > 0 ? `import { ${names.join(', ')} } from '${specifier}';\n` : '';
  });
  return imports.join('') + code;
}

const examples = callables.flatMap(({ name, tags }, at) =>
  examplesOf({ path: `${name} ${at}`, text: tags.example ?? '' }).map((example) => ({
    ...example,
    code: withImports(example.code),
  })),
);

test('each says what it does and what it throws, and has an example', () => {
  const lacking = callables.filter(
    ({ meaning, tags }) =>
      !(meaning && tags.example && (tags.throws || /never\s+throws/.test(meaning))),
  );
  expect(lacking.map(({ name }) => name)).toEqual([]);
  expect(callables.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['toOrt', 'Python.import']),
  );
  expect(examples).toHaveLength(callables.length);
});

test("each example shows a result, unless it needs a browser's frame or device", () => {
  const silent = examples.filter((example) => !claimsOf(example).some(Boolean));
  expect(silent.map(({ place }) => place.split(' ')[0]).sort()).toEqual([
    'fromGpuBuffer',
    'fromGpuTexture',
    'fromVideoFrame',
    'toGpuBuffer',
  ]);
});

test('the examples print what they say', () => expectExamplesToHold(examples));

test('the examples have no type errors', () => expectNoTypeErrors(examples));
