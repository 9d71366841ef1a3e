import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { native, platformName } from '@strided/native';
import { expect, test } from 'vitest';
import { directoryWith } from '../../../test/package/projects.js';
import { root, runSource } from '../../../test/support/child.js';

/** The failure in a copy of the package whose addon is missing, or is a file of this text. */
function failureOfLoading({ text = undefined, before = '' } = {}) {
  const cwd = directoryWith();
  for (const name of ['package.json', 'dist'])
    cpSync(join(root, 'packages/native', name), join(cwd, name), { recursive: true });
  if (text) writeFileSync(join(cwd, `strided.${platformName()}.node`), text);
  const source = `import { native } from '@strided/native';
    ${before}
    try { native(); } catch (error) { console.log(error.code, error.message); }`;
  return runSource(source, { cwd });
}

test('the addon loads once', () => {
  expect(native()).toBe(native());
  expect(native().threadCount()).toBeGreaterThan(0);
});

test('a missing addon names the package to install', async () => {
  expect(await failureOfLoading()).toMatch(
    new RegExp(`^ERR_UNAVAILABLE .*not installed; install @strided/native-${platformName()} `),
  );
});

test("a broken addon gives the loader's reason", async () => {
  expect(await failureOfLoading({ text: 'not a library' })).toMatch(/did not load \(.*strided\./s);
});

test.each([
  ['darwin', 'x64', 'install @strided/native-darwin-x64 '],
  ['darwin', 'arm64', 'install @strided/native-darwin-arm64 '],
  ['win32', 'x64', 'install @strided/native-win32-x64-msvc '],
  ['freebsd', 'x64', 'for freebsd-x64 is not installed; none is released for this platform'],
  ['aix', 'ppc64', 'for aix-ppc64 is not installed; none is released for this platform'],
])('the remedy on %s %s fits that platform', async (platform, arch, remedy) => {
  const before = `Object.defineProperties(process, { platform: { value: '${platform}' }, arch: { value: '${arch}' } });`;
  expect(await failureOfLoading({ before })).toContain(remedy);
});
