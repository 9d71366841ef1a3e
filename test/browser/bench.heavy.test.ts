// The part of the benchmark that needs Chromium. test/bench.test.ts has the rest.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { outputOf } from '../support/child.js';

test('a quick run checks and times every kind of copy in Chromium, and charts it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'strided-bench-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const only = '^browser/(?!.*(768|rgb-to))';
  const args = ['bench/run.mjs', '--no-setup', '--quick', '--only', only, '--out', folder];
  await outputOf(process.execPath, args);

  const { results, targets, versions } = JSON.parse(
    readFileSync(join(folder, 'results.json'), 'utf8'),
  );
  const names = ['Strided', 'JS loop', 'numpy-ts', 'Transformers.js'];
  expect(results).toHaveLength(11);
  for (const { suite, timings } of results) {
    const wanted = suite === 'browser' ? names : ['Strided', 'pica'];
    expect(Object.keys(timings).filter((name) => timings[name].median > 0)).toEqual(wanted);
  }
  expect(targets.filter(({ value }) => value > 0).map(({ work }) => work)).toEqual([
    expect.stringMatching(/^In Chromium.*mean$/),
    expect.stringMatching(/^In Chromium.*worst$/),
    expect.stringMatching(/in Chromium, against pica/),
  ]);
  expect(versions.Chromium).toMatch(/^\d+\./);
  const chart = readFileSync(join(folder, 'chart.svg'), 'utf8');
  expect(chart).toContain('>Transformers.js<');
  expect(chart).not.toMatch(/NaN|undefined|Infinity/);
});
