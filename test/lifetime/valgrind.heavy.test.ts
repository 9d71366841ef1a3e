import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outputOf, root, runProgram } from '../support/child.js';

const timeout = 600_000;

/** A copy's cases are large, and a struct's are small. */
const CASES = { core: '200', copy: '8', runtime: '1' };

async function underValgrind(options, command, env = {}) {
  const args = ['--error-exitcode=99', '--fair-sched=yes', ...options, ...command];
  const { code, stdout, stderr } = await runProgram('valgrind', args, { env, timeout });
  if (code === 'ENOENT') throw new Error('this test needs valgrind; install it');
  expect(code, `${stdout}\n${stderr}`).toBe(0);
  expect(stderr).toContain('ERROR SUMMARY: 0 errors');
  return stdout;
}

/** The test programs of a crate, built as `npm test` builds them. */
async function testProgramsOf(crate) {
  const args = ['test', '--workspace', '--no-run', '--message-format=json'];
  const lines = (await outputOf('cargo', args, { timeout })).trim().split('\n');
  return lines
    .map((line) => JSON.parse(line))
    .filter(
      (built) =>
        built.executable &&
        built.profile.test &&
        built.manifest_path === join(root, 'crates', crate, 'Cargo.toml'),
    );
}

const leaks = [
  '--leak-check=full',
  '--show-possibly-lost=no',
  '--errors-for-leak-kinds=definite,indirect',
];

test.concurrent.each(['core', 'copy', 'runtime'])(
  'the tests of crates/%s make no memory error or leak',
  { timeout },
  async (crate) => {
    let output = '';
    for (const { executable, target } of await testProgramsOf(crate)) {
      // The child of a fork loses whatever its parent's other threads held.
      const options = target.name === 'fork' ? [] : leaks;
      output += await underValgrind(options, [executable], { PROPTEST_CASES: CASES[crate] });
    }
    expect(output).toMatch(/test result: ok\. [1-9]/);
  },
);

test.concurrent('the addon makes no memory error inside Node', { timeout }, async () => {
  const scenario = join(root, 'test/lifetime/scenarios/borrow.mjs');
  // V8 scans its stack conservatively, and so reads undefined words on purpose.
  const output = await underValgrind(
    ['--undef-value-errors=no'],
    [process.execPath, '--expose-gc', scenario],
  );
  expect(output).toContain('an escaped array is empty');
});
