import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { namedCases, permutationCases } from '../bench/lib/cases.mjs';
import { single, spoiling } from '../bench/lib/javascript.mjs';
import { largeWork } from '../bench/lib/paces.mjs';
import { race, summarise } from '../bench/lib/race.mjs';
import { updateDocs } from '../bench/report/docs.mjs';
import { judge } from '../bench/report/targets.mjs';
import * as sweep from '../bench/sweep/cases.mjs';
import { outputOf, root, runProgram } from './support/child.js';

const BENCH = ['bench/run.mjs', '--no-setup'];

describe('a quick run', () => {
  const folder = mkdtempSync(join(tmpdir(), 'strided-bench-'));
  let printed = '';
  let run = null;

  beforeAll(async () => {
    const only = [
      '^(?!copy/|sweep/|browser/)',
      '^copy/.*(contiguous/|float32-pow2|nhwc-uint8-c3|reversed|broadcast|records|permutation-01)',
      '^sweep/.*(stereo|tokens|heads|rgb-224|float-planes|bfloat16|seeded-0).*one-thread',
      '^sweep/.*(matrix-128|matrix-768|tokens).*all-threads',
    ].join('|');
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
    const { timings, threads } = run.results.find(({ id }) => /records.one-thread/.test(id));
    const { PyTorch, OpenCV: _, 'C loop': loop, ...others } = timings;
    expect(threads).toBe(1);
    expect(Object.keys(others).join()).toBe('Strided,dense,NumPy');
    for (const timing of Object.values(others)) {
      expect(Object.keys(timing)).toEqual(['median', 'q1', 'q3', 'min', 'samples', 'idiom']);
      expect(timing.samples).toBe(3);
    }
    const hasLoops = process.arch === 'x64' && process.platform !== 'win32';
    expect(loop.samples).toBe(hasLoops ? 3 : undefined);
    const isMissing = run.versions.PyTorch === null;
    expect(PyTorch.unable).toBe(isMissing ? 'not installed' : undefined);
    expect(printed.includes('PyTorch is not installed')).toBe(isMissing);
  });

  test('races the sweep on all threads beside Strided on one', () => {
    const timed = (id) => {
      const { timings } = run.results.find((result) => result.id === `sweep/named/${id}`);
      return ['Strided', 'one thread', 'NumPy'].filter((name) => timings[name]?.median > 0);
    };
    expect(timed('matrix-768x768/all-threads')).toEqual(['Strided', 'one thread', 'NumPy']);
    expect(timed('tokens-to-int32/one-thread')).toEqual(['Strided', 'NumPy']);
  });

  test('prints each target beside its figure and verdict', () => {
    const lines = printed.split('\n').map((line) => line.split(/ {2,}/).slice(0, 4));
    const answerable = run.targets.filter(
      ({ work }) =>
        !/PyTorch (tensor|checkpoint)|against PyTorch|OpenCV|Chromium|C loop/.test(work),
    );
    expect(answerable).toHaveLength(27);
    for (const { work, target, measured, verdict } of answerable) {
      expect(measured).toMatch(/^-?\d/);
      expect(lines).toContainEqual([work, target, measured, verdict]);
    }
    expect(printed).toContain('This is a quick run');
  });

  test('writes a chart that renders', async () => {
    const chart = readFileSync(join(folder, 'chart.svg'));
    expect(String(chart)).toMatch(/>NumPy<.*>Node, one thread<.*>16K<.*>Node, all threads/s);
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
  [['--seed', 'x'], '--seed takes a whole number'],
  [['--seed', '2', '--update-docs'], '--update-docs needs a whole run'],
  [['--quick', '--update-docs'], '--update-docs needs a whole run'],
])('the command refuses %j', async (args, message) => {
  const { code, stderr } = await runProgram(process.execPath, [...BENCH, ...args]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('a run with no C compiler and no Chromium says so, and leaves their targets unmeasured', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'strided-bench-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const only = 'contiguous/one-thread|^browser/other/crop';
  const env = { CC: join(folder, 'cc'), PATH: folder, STRIDED_CHROMIUM: undefined };
  const printed = await outputOf(
    process.execPath,
    [...BENCH, '--quick', '--only', only, '--out', folder],
    { env },
  );
  expect(printed).toContain('Chromium was not found');
  expect(printed).toContain('The file of C loops needs');
  expect(printed).toContain('Targets: 0 met, 0 missed');
});

test('the large copies are large, and the seeded ones are the same in every run', () => {
  const smallest = (cases) => Math.min(...cases.map(({ bytes }) => bytes)) / 2 ** 20;
  const layouts = () => permutationCases(false).map(({ layout }) => JSON.stringify(layout));
  expect(smallest(namedCases(false))).toBeGreaterThanOrEqual(32);
  expect(smallest(permutationCases(false))).toBeGreaterThanOrEqual(16);
  expect(new Set(layouts()).size).toBe(12);
  expect(layouts()).toEqual(layouts());
});

describe('the sweep', () => {
  test('has named cases of 16 KiB to 16 MiB', () => {
    expect(sweep.namedCases().filter(({ bytes }) => bytes < 2 ** 14 || bytes > 2 ** 24)).toEqual(
      [],
    );
  });

  test('draws the same cases from one seed, and others from another', () => {
    expect(sweep.seededCases(1)).toEqual(sweep.seededCases(1));
    expect(sweep.seededCases(2)).not.toEqual(sweep.seededCases(1));
  });

  test.each([0, 1, 2, 77])('spreads seed %i over every size, item size and rank', (seed) => {
    const cases = sweep.seededCases(seed);
    for (const [band, { bytes }] of cases.entries()) {
      expect(Math.abs(3 * Math.log2(bytes / 2 ** 14) - (band + 0.5))).toBeLessThan(0.501);
    }
    const plain = cases.filter(({ from, to }) => from === to);
    expect([cases.length, plain.length]).toEqual([30, 20]);
    expect(new Set(plain.map(({ from }) => from))).toEqual(
      new Set(['uint8', 'int16', 'float32', 'float64']),
    );
    expect(new Set(cases.map(({ axes }) => axes.length))).toEqual(new Set([2, 3, 4, 5]));
  });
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
  const swept = (NumPy, PyTorch) => ({
    ...{ suite: 'sweep', threading: 'one-thread' },
    timings: { Strided: { median: 10 }, NumPy: { median: NumPy }, PyTorch },
  });
  const large = (facts, medians) => ({
    ...{ suite: 'copy', threading: 'one-thread', ...facts },
    timings: Object.fromEntries(
      Object.entries(medians).map(([name, median]) => [name, { median }]),
    ),
  });
  const verdicts = (results, instructionSet = 'avx2') =>
    judge(results, instructionSet)
      .filter(({ measured }) => measured !== undefined)
      .map(({ measured, verdict }) => `${measured} ${verdict}`);

  test('are judged against the faster peer, by the geometric mean and the worst case', () => {
    const results = [swept(9, { median: 50 }), swept(400, { median: 100 })];
    expect(verdicts(results)).toEqual(['3.00x met', '0.90x missed']);
  });

  test('count a loss to one thread only if it is beyond the noise', () => {
    const timing = (median, spread) => ({
      median,
      q1: median - spread,
      q3: median + spread,
      samples: 25,
    });
    const against = (median, spread) =>
      verdicts([
        {
          ...{ suite: 'sweep', threading: 'all-threads' },
          timings: { Strided: timing(100, spread), 'one thread': timing(median, spread) },
        },
      ]);
    expect([against(96, 0), against(90, 10), against(90, 5), against(150, 5)].flat()).toEqual([
      '1.00x met',
      '1.00x met',
      '0.90x missed',
      '1.50x met',
    ]);
  });

  test('take the fastest dense copy for the limit, whoever made it', () => {
    const shareWith = (dense, loop) =>
      verdicts([
        large({ isDense: true, bytes: 200 }, { Strided: 40, dense: 50, PyTorch: 20 }),
        large({ isPermutation: true, bytes: 100 }, { Strided: 25, dense, 'C loop': loop }),
      ])[0];
    expect([shareWith(20, 20), shareWith(5, 20), shareWith(20, 4)]).toEqual([
      '40.0% missed',
      '20.0% missed',
      '16.0% missed',
    ]);
  });

  test('ask more of the limit with AVX-512', () => {
    const results = [large({ isPermutation: true, bytes: 100 }, { Strided: 100, dense: 65 })];
    expect(['avx2', 'avx512'].map((set) => verdicts(results, set)[0])).toEqual([
      '65.0% met',
      '65.0% missed',
    ]);
  });

  test('hold pictures to a mean in Chromium, and every copy to the plain loop', () => {
    const copy = (group, loop) => ({
      ...{ suite: 'browser', group },
      timings: { Strided: { median: 10 }, 'JS loop': { median: loop } },
    });
    const results = [copy('picture', 20), copy('picture', 80), copy('other', 9)];
    expect(verdicts(results)).toEqual(['4.00x met', '0.90x missed']);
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
    const results = [swept(12, { unable: 'not installed' })];
    expect(verdicts(results)).toEqual(['1.20x missed', '1.20x not measured']);
  });
});
