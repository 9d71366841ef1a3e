/** The back end without the addon, in Chromium, beside what a page could use instead. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { root } from '../../scripts/lib/run.mjs';
import { browserCases } from '../browser/cases.mjs';
import { browserWork } from '../lib/paces.mjs';
import { resizeCases } from '../pictures/cases.mjs';

let browser;
const finish = () => browser?.close();

function versionOf(name) {
  return JSON.parse(readFileSync(join(root, 'node_modules', name, 'package.json'))).version;
}

async function run(how, copy, quick) {
  const path = findChromium();
  if (path === undefined) {
    return { timings: { Strided: { unable: 'needs Chromium' } }, versions: { Chromium: null } };
  }
  browser ??= await (await import('../browser/chromium.mjs')).openChromium(path);
  const result = await browser.measure(how, copy, browserWork(quick));
  const versions = {
    Chromium: browser.version,
    'numpy-ts': versionOf('numpy-ts'),
    'Transformers.js': versionOf('@huggingface/transformers'),
    pica: versionOf('pica'),
  };
  return { ...result, versions };
}

/** Each case. */
export function browserJobs({ quick }) {
  const copies = Object.entries(browserCases(quick)).flatMap(([group, cases]) =>
    cases.map((copy) => ({
      id: `browser/${group}/${copy.name}`,
      suite: 'browser',
      name: copy.name,
      group,
      run: () => run('measure', copy, quick),
      finish,
    })),
  );
  const resizes = resizeCases(quick).map((copy) => ({
    id: `browser/resize/${copy.name}`,
    suite: 'browser-resize',
    name: copy.name,
    run: () => run('measureResize', copy, quick),
    finish,
  }));
  return [...copies, ...resizes];
}
