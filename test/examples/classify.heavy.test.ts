import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { readJpeg } from '../../examples/classify/jpeg.mjs';
import { outputOf } from '../support/child.js';
import { python, runExample, scratchDirectories } from './support.js';

const scratch = scratchDirectories();
const cwd = scratch();
// Two processes that each spin a thread for every core would slow each other down.
const env = { OMP_NUM_THREADS: '1' };
const inPython = (step) =>
  outputOf(python, [join(import.meta.dirname, 'classify.py'), step], {
    cwd,
    env,
    timeout: 280_000,
  });

let names: string[];
let expected: Record<string, { digest: string; scores: number[]; label: string }>;
let run: Awaited<ReturnType<typeof runExample>>;

beforeAll(async () => {
  await inPython('make');
  for (const profile of ['p3', 'cmyk']) {
    await sharp(join(cwd, '444.jpg'))
      .toColourspace(profile === 'cmyk' ? 'cmyk' : 'srgb')
      .withIccProfile(profile)
      .toFile(join(cwd, `profile-${profile}.jpg`));
  }
  names = readdirSync(cwd);
  expect(names).toHaveLength(11);
  [expected, run] = await Promise.all([
    inPython('classify').then(JSON.parse),
    runExample('classify', ['--top', '1000', ...names], cwd, env),
  ]);
});

test("every kind of JPEG decodes to Pillow's bytes", async () => {
  for (const name of names) {
    using picture = await readJpeg(join(cwd, name));
    const digest = createHash('sha256').update(picture.toTypedArray()).digest('hex');
    expect(digest, name).toBe(expected[name].digest);
  }
});

test('all the scores of ResNet-50 are those of Python alone, best first', () => {
  expect(run.code, run.stderr).toBe(0);
  const reports = run.stdout.split(/^(?=\S)/m).map((text) => text.trimEnd().split('\n'));
  expect(reports.map(([name]) => name)).toEqual(names);
  for (const [name, ...lines] of reports) {
    const rows = lines.map((line) => /^ +(\S+) +(\d+) +(.+)$/.exec(line).slice(1));
    expect(new Set(rows.map(([, id]) => id)).size).toBe(1000);
    const gaps = rows.map(([score, id]) => Math.abs(Number(score) - expected[name].scores[id]));
    expect(Math.max(...gaps), name).toBeLessThan(1e-5);
    expect(rows[0][2], name).toBe(expected[name].label);
  }
});

test.concurrent.each([
  [['gone.jpg'], /cannot read gone\.jpg: there is no such file/],
  [['empty.jpg'], /empty\.jpg is not a JPEG/],
  [['whole.jpg', 'half.jpg'], /cannot decode half\.jpg: .*premature end/i],
  [['--top', '0', 'whole.jpg'], /--top must be .* got '0'/],
  [[], /name one JPEG or more/],
])('the arguments %j get one plain line', async (args, message) => {
  const directory = scratch();
  const bytes = readFileSync(join(cwd, '444.jpg'));
  writeFileSync(join(directory, 'whole.jpg'), bytes);
  writeFileSync(join(directory, 'half.jpg'), bytes.subarray(0, bytes.length >> 1));
  writeFileSync(join(directory, 'empty.jpg'), '');
  const { code, stdout, stderr } = await runExample('classify', args, directory);
  expect([code, stdout]).toEqual([1, '']);
  // The hub's client may print a warning of its own first.
  expect(stderr).toMatch(/(^|\n)Error: [^\n]+\n$/);
  expect(stderr).toMatch(message);
});
