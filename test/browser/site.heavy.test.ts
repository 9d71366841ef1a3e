import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { directoryWith, outsideNpm } from '../package/projects.js';
import { outputOf } from '../support/child.js';
import { startChromium } from './chromium.js';

test("the site shows the tutorial's pictures, and one search finds the manual and the reference", async () => {
  const site = directoryWith();
  await outputOf('npm', ['run', 'docs', '--', '--no-build', site], { env: outsideNpm });
  const browser = await startChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(site, 'index.html')).href);
  await page.locator('.col-content').getByRole('link', { name: 'tutorial', exact: true }).click();
  await page.waitForURL(/Tutorial/);
  const widths = await page.$$eval('.col-content img', (all) =>
    all.map((each) => each.naturalWidth),
  );
  expect(widths).toEqual([620, 660, 660]);

  await page.click('#tsd-search-trigger');
  await page.fill('#tsd-search-input', 'permuted');
  const results = page.locator('#tsd-search-results');
  await results.getByText('StridedMemoryView.permuted').first().waitFor();
  await page.fill('#tsd-search-input', 'callAsync');
  await results.getByText('Python.callAsync').first().waitFor();
  await page.fill('#tsd-search-input', 'lockfile');
  await results.getByText('Setting up Python').first().waitFor();
});
