/** Serves page.mjs from this machine, as a bundler builds it for the web, and runs it in Chromium. */

import { once } from 'node:events';
import { createServer } from 'node:http';
import { chromium } from 'playwright-core';
import { browserBundle } from '../../test/support/backends.mjs';

// numpy-ts names Node's modules, but loads them only in Node.
const script = await browserBundle(
  "export * from './bench/browser/page.mjs'; export * from './bench/pictures/page.mjs'",
  {
    external: ['node:*'],
  },
);

function respond({ url }, response) {
  const isScript = url === '/page.js';
  response.writeHead(200, {
    'content-type': `${isScript ? 'text/javascript' : 'text/html'}; charset=utf-8`,
    // An isolated page's clock ticks every 5 µs rather than every 100.
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  });
  response.end(isScript ? script : '<!doctype html>');
}

/** Starts the server and the browser. */
export async function openChromium(executablePath) {
  const server = createServer(respond);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await chromium.launch({ executablePath });
  return {
    version: browser.version(),
    /** Races a case by the function that `how` names. It gets a new page, so that no library's code has seen another case's types. */
    async measure(how, copy, pace) {
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${server.address().port}/`);
      const result = await page.evaluate(
        async ([name, ...args]) => (await import('/page.js'))[name](...args),
        [how, copy, pace],
      );
      await page.close();
      return result;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
