import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadAddon, native, platformName } from '@strided/native';
import { expect, onTestFinished, test } from 'vitest';

function failureOfLoading(contents?) {
  const folder = mkdtempSync(join(tmpdir(), 'strided-load-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  if (contents) writeFileSync(join(folder, `demo.${platformName()}.node`), contents);
  return () =>
    loadAddon('@strided/demo', 'demo', pathToFileURL(join(folder, 'dist/index.js')).href);
}

test('the addon loads once', () => {
  expect(native()).toBe(native());
  expect(native().threadCount()).toBeGreaterThan(0);
});

test('a missing addon names the package to install', () => {
  const message = expect.stringContaining(`not installed; install @strided/demo-${platformName()}`);
  expect(failureOfLoading()).toThrow(expect.objectContaining({ code: 'ERR_UNAVAILABLE', message }));
});

test("a broken addon gives the loader's reason", () => {
  expect(failureOfLoading('not a library')).toThrow(/did not load \(.*demo\./);
});
