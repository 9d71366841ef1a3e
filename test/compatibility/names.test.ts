// The releases' examples run with the manual's, in test/docs.test.ts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportsOf } from '../package/declarations.js';
import { root } from '../support/child.js';
import { releases } from '../support/manual.js';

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

test.each(releases)('every public name of %s is still there', (folder) => {
  expect(missingFrom(readFileSync(join(root, folder, 'public-names.txt'), 'utf8'))).toEqual([]);
});

test('a lost name, member or value is noticed', () => {
  const list = '@strided/layout\n  gone\n  Slice: start, middle\n  Order\n  type Index\n';
  expect(missingFrom(list)).toEqual(['gone', 'Slice.middle', 'Order']);
});
