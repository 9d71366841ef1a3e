// `npm run bench`: measures Strided beside its peers. docs/performance.md describes the method.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from '../scripts/lib/build.mjs';
import { fail, root, step } from '../scripts/lib/run.mjs';
import { requireVenv } from '../scripts/lib/venv.mjs';
import { installBridges } from './bridges/install.mjs';
import { chartOf } from './report/chart.mjs';
import { updateDocs } from './report/docs.mjs';
import { asText, sectionsOf } from './report/tables.mjs';
import { judge } from './report/targets.mjs';

/** The seed of the published figures. */
const SEED = 1;

const USAGE = `usage: npm run bench -- [options]
  --quick         small sizes and few samples: it checks the benchmark, and its figures mean little
  --only PATTERN  the measurements whose id matches this regular expression
  --seed NUMBER   draw other seeded cases for the sweep (default: ${SEED})
  --busy          print each fastest sample instead of the median, to tune on a busy machine
  --list          print the ids, and measure nothing
  --heavy         install PyTorch and OpenCV (large downloads), and build the other Python bridges first
  --no-setup      skip building and installing
  --out FOLDER    where results.json and chart.svg go (default: bench/out)
  --update-docs   rewrite the figures and the chart under docs/ from this run`;

function readOptions() {
  const flags = ['quick', 'busy', 'list', 'heavy', 'no-setup', 'update-docs', 'help'];
  const options = {
    ...Object.fromEntries(flags.map((flag) => [flag, { type: 'boolean', default: false }])),
    only: { type: 'string', default: '' },
    seed: { type: 'string', default: `${SEED}` },
    out: { type: 'string', default: join(root, 'bench', 'out') },
  };
  try {
    const { values } = parseArgs({ options });
    if (!/^\d{1,9}$/.test(values.seed))
      throw new Error(`--seed takes a whole number of up to nine digits, not ${values.seed}`);
    return { ...values, seed: Number(values.seed), pattern: new RegExp(values.only) };
  } catch (error) {
    return fail(`${error.message}\n${USAGE}`);
  }
}

/** The run as if every sample had been its library's fastest: other work only ever adds time. */
function atItsFastest(run) {
  const results = structuredClone(run.results);
  for (const timing of results.flatMap(({ timings = {} }) => Object.values(timings))) {
    Object.assign(timing, { median: timing.min, q1: undefined, q3: undefined });
  }
  return { ...run, results, targets: judge(results, run.machine.instructionSet), busy: true };
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
if (
  options['update-docs'] &&
  (options.quick || options.busy || options.only !== '' || options.seed !== SEED)
) {
  fail('--update-docs needs a whole run; leave out --quick, --busy, --only and --seed.');
}
if (!options['no-setup']) {
  build();
  Object.assign(process.env, requireVenv(options.heavy ? 'heavy' : 'test'));
  if (options.heavy) installBridges();
}

// It imports the packages, which exist only once they are built.
const { idsOf, measure } = await import('./lib/processes.mjs');
const ids = idsOf(options);
if (ids.length === 0) fail(`No measurement matches ${options.only}; --list prints their ids.`);

if (options.list) {
  console.log(ids.join('\n'));
} else {
  step(`Taking ${ids.length} measurements`);
  const run = measure(options);
  run.targets = judge(run.results, run.machine.instructionSet);
  console.log(asText(sectionsOf(options.busy ? atItsFastest(run) : run)));

  const folder = resolve(process.env.INIT_CWD ?? '.', options.out);
  const chart = chartOf(run);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'results.json'), `${JSON.stringify(run, null, 2)}\n`);
  writeFileSync(join(folder, 'chart.svg'), chart);
  console.log(`Wrote results.json and chart.svg to ${relative('.', folder) || '.'}`);
  if (options['update-docs']) {
    updateDocs(join(root, 'docs'), run);
    console.log('Updated docs/performance.md and docs/performance.svg');
  }
}
