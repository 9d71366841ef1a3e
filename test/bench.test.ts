import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { namedCases, randomCases } from '../bench/lib/cases.mjs';
import { single, spoiling } from '../bench/lib/javascript.mjs';
import { largeWork } from '../bench/lib/paces.mjs';
import { race, summarise } from '../bench/lib/race.mjs';
import { updateDocs } from '../bench/report/docs.mjs';
import { judge } from '../bench/report/targets.mjs';
import { outputOf, root, runProgram } from './support/child.js';

const BENCH = ['bench/run.mjs', '--no-setup'];

describe('a quick run', () => {
  const folder = mkdtempSync(join(tmpdir(), 'strided-bench-'));
  let printed = '';
  let run = null;

  beforeAll(async () => {
    const only =
      '^(?!copy/|sweep/)|seeded-0[1-6]|float32-pow2|nhwc-uint8-c3|reversed|broadcast|records|random-0[1-4]';
    printed = await outputOf(process.execPath, [
      ...BENCH,
      '--quick',
      '--only',
      only,
      '--out',
      folder,
    ]);
    run = JSON.parse(readFileSync(join(folder, 'results.json'), 'utf8'));
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test('times every peer of a copy, with a median and a spread', () => {
    const { timings, threads } = run.results.find(({ id }) => /records.reused.one-thread/.test(id));
    const { PyTorch, OpenCV: _, ...others } = timings;
    expect(threads).toBe(1);
    expect(Object.keys(others).join()).toBe('Strided,dense,NumPy,ndarray,stdlib,JS loop');
    for (const timing of Object.values(others)) {
      expect(Object.keys(timing)).toEqual(['median', 'q1', 'q3', 'min', 'samples', 'idiom']);
      expect(timing.samples).toBe(3);
    }
    const isMissing = run.versions.PyTorch === null;
    expect(PyTorch.unable).toBe(isMissing ? 'not installed' : undefined);
    expect(printed.includes('PyTorch is not installed')).toBe(isMissing);
  });

  test('prints each target beside its figure and verdict', () => {
    const lines = printed.split('\n').map((line) => line.split(/ {2,}/).slice(0, 4));
    const answerable = run.targets.filter(({ work }) => !/PyTorch tensor|to PyTorch/.test(work));
    expect(answerable).toHaveLength(45);
    for (const { work, target, measured, verdict } of answerable) {
      expect(measured).toMatch(/^-?\d/);
      expect(lines).toContainEqual([work, target, measured, verdict]);
    }
    expect(printed).toContain('This is a quick run');
  });

  test('writes a chart that renders', async () => {
    const chart = readFileSync(join(folder, 'chart.svg'));
    expect(String(chart)).toContain('>transpose-float32-pow2<');
    expect(String(chart)).not.toMatch(/NaN|undefined|Infinity/);
    expect((await sharp(chart).png().toBuffer({ resolveWithObject: true })).info.width).toBe(920);
  });

  test('replaces the figures of the page, and keeps the text around them', () => {
    const page = join(folder, 'performance.md');
    copyFileSync(join(root, 'docs/performance.md'), page);
    const parts = () => readFileSync(page, 'utf8').split(/<!--.*figures.*-->/);
    const [before, , after] = parts();
    updateDocs(folder, run);
    expect(parts()).toEqual([before, expect.stringContaining('This is a quick run'), after]);
  });
});

test.each([
  [['--only', 'no-such-case'], 'No measurement matches no-such-case'],
  [['--only', '('], 'Invalid regular expression'],
  [['--fast'], 'usage: npm run bench'],
  [['--quick', '--update-docs'], '--update-docs needs a whole run'],
])('the command refuses %j', async (args, message) => {
  const { code, stderr } = await runProgram(process.execPath, [...BENCH, ...args]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('the copy cases are large, and the random ones are the same in every run', () => {
  const smallest = (cases) => Math.min(...cases.map(({ bytes }) => bytes)) / 2 ** 20;
  const layouts = () => randomCases(false).map(({ layout }) => JSON.stringify(layout));
  expect(smallest(namedCases(false))).toBeGreaterThanOrEqual(32);
  expect(smallest(randomCases(false))).toBeGreaterThanOrEqual(16);
  expect(new Set(layouts()).size).toBe(30);
  expect(layouts()).toEqual(layouts());
});

describe('a race', () => {
  const taking = (label, ns) => ({ label, check: () => true, time: (count) => ns * count });

  test('reports the median, the quartiles and the shortest sample', () => {
    expect(summarise([9, 1, 3, 100, 5])).toEqual({ median: 5, q1: 3, q3: 9, min: 1, samples: 5 });
  });

  test('keeps the fastest idiom, samples a slow entrant less, and passes on why one is absent', async () => {
    const entrants = { a: [taking('x', 25), taking('y', 20)], b: [taking('z', 1e9)], c: 'absent' };
    expect(await race(entrants, largeWork(false))).toMatchObject({
      a: { median: 20, idiom: 'y', samples: 11 },
      b: { median: 1e9, samples: 3 },
      c: { unable: 'absent' },
    });
  });

  test('fails on an entrant that leaves the output of the one before it', async () => {
    const output = new Uint8Array(4);
    const isRight = () => output.every((byte) => byte === 7);
    const entrants = {
      honest: [single('fill', () => output.fill(7), isRight)],
      idle: [single('nothing', () => output, isRight)],
    };
    await expect(race(spoiling(output, entrants), largeWork(true))).rejects.toThrow(
      'idle gave a wrong result with nothing',
    );
  });
});

describe('the targets', () => {
  const copy = (name, NumPy, PyTorch) => ({
    ...{ suite: 'copy', group: 'named', destination: 'reused', threading: 'all-threads', name },
    timings: { Strided: { median: 10 }, NumPy: { median: NumPy }, PyTorch },
  });
  const verdicts = (results) =>
    judge(results)
      .filter(({ measured }) => measured !== undefined)
      .map(({ measured, verdict }) => `${measured} ${verdict}`);

  test('are judged against the faster peer, by the worst case and the geometric mean', () => {
    const results = [
      copy('crop', 9, { median: 50 }),
      copy('transpose-uint8-odd', 400, { median: 100 }),
    ];
    expect(verdicts(results)).toEqual(['0.90x missed', '10.0x met', '3.00x met']);
  });

  test('take the fastest dense copy for the limit, whoever made it', () => {
    const single = { suite: 'copy', destination: 'reused', threading: 'one-thread' };
    const times = (Strided, dense, PyTorch) => ({
      Strided: { median: Strided },
      dense: { median: dense },
      PyTorch: { median: PyTorch },
    });
    const shareWith = (dense) =>
      judge([
        { ...single, name: 'contiguous', bytes: 200, timings: times(40, 50, 20) },
        {
          ...single,
          name: 'turned',
          isPermutation: true,
          bytes: 100,
          timings: times(25, dense, 90),
        },
      ])[0].measured;
    expect([shareWith(20), shareWith(5)]).toEqual(['40.0%', '20.0%']);
  });

  test('hold dropped results to the slowest loop and the highest peak', () => {
    const loop = (dropped, peakBytes) => ({
      suite: 'dropped',
      timings: { dropped: { median: dropped }, closed: { median: 10 } },
      peakBytes,
    });
    expect(verdicts([loop(14, 1e8), loop(11, 5e8)])).toEqual(['1.40x met', '500 MB missed']);
  });

  test('are never met for want of a peer', () => {
    const results = [copy('crop', 20, { unable: 'not installed' })];
    expect(verdicts(results)).toEqual(['2.00x not measured', '2.00x missed']);
  });
});
