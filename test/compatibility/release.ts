// Reads the last release from git, and tests today's packages against its manual.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { root } from '../support/child.js';
import { examplesOf as currentExamplesOf, expectExampleToHold } from '../support/manual.js';
import { PREAMBLE } from './breaks/break.js';
import { EXCHANGE_BREAKS } from './breaks/exchange.js';
import { FILE_BREAKS } from './breaks/files.js';
import { PYTHON_BREAKS } from './breaks/python.js';
import { VALUE_BREAKS } from './breaks/values.js';

/** The commit of the last release. A shallow clone lacks it, until `git fetch --unshallow`. */
export const RELEASE = '2669cc7';

const examplesOf = (page) => currentExamplesOf(page).map((each) => ({ ...each, isOld: true }));

const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' });

/** The text that a file had in the release. */
export const releasedText = (path) => git('show', `${RELEASE}:${path}`);

const released = git('ls-tree', '-r', '--name-only', RELEASE)
  .split('\n')
  .filter((path) => /^(docs\/|packages\/[^/]+\/)?[^/]+\.md$/.test(path))
  .flatMap((path) => examplesOf({ path, text: releasedText(path) }));

const breaks = [...VALUE_BREAKS, ...FILE_BREAKS, ...EXCHANGE_BREAKS, ...PYTHON_BREAKS].map(
  (each) => {
    const [old] =
      each.example === undefined
        ? examplesOf({ path: each.change, text: `\`\`\`js\n${PREAMBLE}${each.code}\n\`\`\`` })
        : released.filter(({ place }) => place === each.example);
    if (old === undefined) throw new Error(`${RELEASE} has no example at ${each.example}`);
    const code = old.code.replaceAll(...each.edit);
    return { ...each, old, upgraded: { ...old, place: `upgraded ${old.place}`, code } };
  },
);

const unbroken = released.filter((example) => !breaks.some(({ old }) => old === example));

/** Each of the release's examples, upgraded if it needs to be. */
export const workingExamples = [...unbroken, ...breaks.map(({ upgraded }) => upgraded)];

/** Defines a test for each example and each break that is heavy, or for each that is not. */
export function testRelease({ isHeavy }) {
  const each = isHeavy ? test : test.concurrent;
  for (const example of unbroken.filter((example) => example.isHeavy === isHeavy)) {
    each(`${example.place} of ${RELEASE} still holds`, () => expectExampleToHold(example));
  }
  for (const { change, upgrade, error, old, upgraded } of breaks) {
    if (old.isHeavy !== isHeavy) continue;
    each(`${change}; ${upgrade}`, async () => {
      const failure = await expectExampleToHold(old).catch(({ message }) => message);
      expect(failure).toMatch(error === null ? /\nprinted: / : /ended with 1\n/);
      if (error !== null) expect(failure).toMatch(error);
      await expectExampleToHold(upgraded);
    });
  }
}
