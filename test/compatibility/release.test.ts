// Programs that follow the last release's manual still work, or fail loudly and have an upgrade step.
import { expect, test } from 'vitest';
import { exportsOf } from '../package/declarations.js';
import { expectNoTypeErrors } from '../support/manual.js';
import { RELEASE, releasedText, testRelease, workingExamples } from './release.js';

testRelease({ isHeavy: false });

test(`the TypeScript examples of ${RELEASE} have no type errors`, () => {
  expectNoTypeErrors(workingExamples);
});

/** What a list in the form of test/package/public-names.txt has that the packages now lack. */
function missingFrom(list) {
  return list.split(/^(?=\S)/m).flatMap((section) => {
    const [specifier, ...lines] = section.trimEnd().split('\n');
    const now = exportsOf(specifier);
    return lines.flatMap((line) => {
      const [, onlyType, name, members] = /^ {2}(type )?([^:]+)(?:: (.*))?$/.exec(line);
      const found = now.get(name);
      if (found === undefined || !(onlyType || found.isValue)) return [name];
      const lost = (members?.split(', ') ?? []).filter((each) => !found.members.includes(each));
      return lost.map((member) => `${name}.${member}`);
    });
  });
}

test(`every public name of ${RELEASE} is still there`, () => {
  expect(missingFrom(releasedText('test/package/public-names.txt'))).toEqual([]);
});

test('a lost name, member or value is noticed', () => {
  const list = '@strided/layout\n  gone\n  Slice: start, middle\n  Order\n  type Index\n';
  expect(missingFrom(list)).toEqual(['gone', 'Slice.middle', 'Order']);
});
