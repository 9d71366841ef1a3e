// The example for browsers, started by its one command, and the steps that a person takes on it.
import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { root } from '../support/child.js';
import { startChromium } from './chromium.js';

/** The page of the test that is running. */
export let page: Page;

/** Gives each test of the calling file a new page, on which nothing may go uncaught. */
export function useExample() {
  let [server, url, browser, errors] = [];

  beforeAll(async () => {
    const options = { cwd: root, detached: true, stdio: ['ignore', 'pipe', 'inherit'] };
    server = spawn(
      'npm',
      ['run', 'start:browser', '--', '--no-build', '--host=127.0.0.1'],
      options,
    );
    url = await new Promise((resolve, reject) => {
      let output = '';
      server.stdout.on('data', (text) => {
        output += stripVTControlCharacters(String(text));
        const [found] = /http:\/\/127\.0\.0\.1:\d+\//.exec(output) ?? [];
        if (found) resolve(found);
      });
      server.on('exit', () => reject(new Error(output)));
    });
    browser = await startChromium();
  });

  afterAll(async () => {
    await browser?.close();
    process.kill(-server.pid);
  });

  beforeEach(async () => {
    page = await browser.newPage();
    errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => {
      // The tests read canvases back, which Chromium remarks on.
      const isOurs = !message.text().includes('willReadFrequently');
      if (isOurs && /error|warning/.test(message.type())) errors.push(message.text());
    });
    await page.goto(url);
  });

  afterEach(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
}

/** An assertion on an element's text, which waits until it holds. */
export const shown = (selector) =>
  expect.poll(() => page.textContent(selector), { timeout: 30_000, interval: 10 });

/** Waits until the planes are those of the form. */
export const settled = () =>
  page.waitForSelector('#planes[aria-busy=false]', { state: 'attached' });

/** Picks a file in the file input. */
export const choose = (name, contents, mimeType = '') =>
  page.setInputFiles('#file', { name, mimeType, buffer: Buffer.from(contents) });

/** Picks a picture, and waits until it is shown. */
export async function open(name, contents) {
  await choose(name, contents);
  await shown('#source').toContain(name);
  await settled();
}

/** Drops a file on the page. */
export const drop = (name, contents) =>
  page.evaluate(
    ([named, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], named));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    [name, [...Buffer.from(contents)]],
  );

/** A field of the crop, by its label. */
export const field = (name) => page.getByRole('spinbutton', { name });

/** Presses the button, and gives what it downloads. */
export async function download() {
  const [file] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
  return file;
}

/** In hex, these channels of each canvas that `selector` finds, one whole channel after another. */
export const canvasBytes = (selector, channels) =>
  page.$$eval(
    selector,
    (canvases, wanted) =>
      canvases
        .map((each) => each.getContext('2d').getImageData(0, 0, each.width, each.height).data)
        .flatMap((data) => wanted.map((channel) => data.filter((_, at) => at % 4 === channel)))
        .map((bytes) => new Uint8Array(bytes).toHex())
        .join(''),
    channels,
  );
