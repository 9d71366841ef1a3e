/** The back end without the addon, in Chromium, beside what a page could use instead. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { root } from '../../scripts/lib/run.mjs';
import { browserCases } from '../browser/cases.mjs';
import { browserWork } from '../lib/paces.mjs';

let browser;
const finish = () => browser?.close();

function versionOf(name) {
  return JSON.parse(readFileSync(join(root, 'node_modules', name, 'package.json'))).version;
}

async function run(copy, quick) {
  const path = findChromium();
  if (path === undefined) {
    return { timings: { Strided: { unable: 'needs Chromium' } }, versions: { Chromium: null } };
  }
  browser ??= await (await import('../browser/chromium.mjs')).openChromium(path);
  const result = await browser.measure(copy, browserWork(quick));
  const versions = {
    Chromium: browser.version,
    'numpy-ts': versionOf('numpy-ts'),
    'Transformers.js': versionOf('@huggingface/transformers'),
  };
  return { ...result, versions };
}

/** Each case. */
export function browserJobs({ quick }) {
  return Object.entries(browserCases(quick)).flatMap(([group, cases]) =>
    cases.map((copy) => ({
      id: `browser/${group}/${copy.name}`,
      suite: 'browser',
      name: copy.name,
      group,
      run: () => run(copy, quick),
      finish,
    })),
  );
}
