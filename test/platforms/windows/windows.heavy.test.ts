// Both addons, built for MinGW, with Node.js and Python for Windows, under Wine.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HEADER_KERNELS } from '../../../packages/cuda/test/header-kernels.js';
import { directoryWith } from '../../package/projects.js';
import { CHECKOUT, putCheckout, putPython, putWheels } from './checkout.mjs';
import { SCENARIOS, SUITE } from './suite.mjs';
import { NODE, Wine } from './wine.mjs';

const wine = new Wine(directoryWith());
const timeout = 15 * 60_000;

beforeAll(async () => {
  wine.install();
  await putCheckout(wine);
}, timeout);
afterAll(() => wine.stop());

const node = (args, options?) => wine.outputOf(NODE, args, { cwd: CHECKOUT, ...options });
const evaluate = (source, options?) => node(['--input-type=module', '--eval', source], options);

test.each(Object.entries(SUITE))('the tests of %s pass', { timeout }, async (_, files) => {
  // It is started as `npm test` starts it, and one argument has all that a shell would spoil.
  const report = 'C:\\a report & %PATH%.json';
  const flags = [
    '--project=main',
    '--project=slow',
    '--reporter=dot',
    '--reporter=json',
    `--outputFile=${report}`,
  ];
  const args = ['run', ...flags, ...files];
  await evaluate(
    `import { run } from './scripts/lib/run.mjs'; run('vitest', ${JSON.stringify(args)});`,
    { timeout },
  );
  const { testResults, numPassedTests, numTotalTests } = JSON.parse(
    readFileSync(wine.path(report), 'utf8'),
  );
  expect([testResults.length, numPassedTests]).toEqual([files.length, numTotalTests]);
});

test.each(SCENARIOS)('%s holds', { timeout }, async (path) => {
  const { code, stderr } = await wine.run(NODE, ['--expose-gc', path], { cwd: CHECKOUT, timeout });
  expect([code, stderr]).toEqual([0, '']);
});

test('doctor finds the addon, and starts Python', async () => {
  expect(JSON.parse(await node(['lib/cli.js', 'doctor', '--json']))).toMatchObject({
    platform: 'win32-x64-msvc',
    addon: { threads: expect.any(Number) },
    python: { starts: true, executable: `${CHECKOUT}\\.venv\\Scripts\\python.exe` },
  });
});

test("the job of `npm start` gives Pillow's bytes, and shares them with NumPy", async () => {
  const output = await node(['examples/main-job/main.mjs']);
  expect(output).toContain('ok: both sides have one address');
  expect(output).toMatch(/ok: .*Pillow/);
});

test.each(['3.9', '3.10'])(
  'Python %s uses its virtual environment',
  { timeout },
  async (version) => {
    const venv = `D:\\envs\\für ${version}`;
    const executable = await putPython(wine, version, venv);
    putWheels(wine, version, venv, `numpy-${version}`, ['numpy==2.*']);
    const source = `
    const py = require('strided').startPython({ executable: ${JSON.stringify(executable)} });
    const np = py.import('numpy');
    const child = py.import('multiprocessing').Pool(1);
    const sums = [np.from_dlpack(Int32Array.of(1, 2)).sum(), child.apply(np.sum, [[3, 4]])];
    child.terminate();
    require('node:worker_threads').parentPort.postMessage([py.version, py.import('sys').prefix, ...sums]);`;
    const inWorker = `import { Worker } from 'node:worker_threads';
    new Worker(${JSON.stringify(source)}, { eval: true, execArgv: [] }).on('message', (facts) => console.log(JSON.stringify(facts)));`;
    expect(JSON.parse(await evaluate(inWorker))).toEqual([
      expect.stringContaining(`${version}.`),
      venv,
      3,
      7,
    ]);
  },
);

describe("NVRTC for Windows, from Python's wheels", () => {
  const venv = 'D:\\envs\\für CUDA';
  beforeAll(async () => {
    await putPython(wine, '3.11', venv);
    putWheels(wine, '3.11', venv, 'cuda-13.0', ['cuda-toolkit[nvrtc,cudart,cccl,crt]==13.0.*']);
  });

  test.each(HEADER_KERNELS.filter(([name]) => ['mma.h', 'CUB'].includes(name)))(
    'compiles a kernel that uses %s',
    async (_, text, instruction) => {
      const source = `import { Program } from 'strided';
        console.log(new Program(${JSON.stringify(text)}).compile({ arch: 'sm_80' }).ptx);`;
      expect(await evaluate(source, { env: { VIRTUAL_ENV: venv } })).toMatch(instruction);
    },
  );
});
