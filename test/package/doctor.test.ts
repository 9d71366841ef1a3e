import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { native, platformName } from '@strided/native';
import { describe, expect, test } from 'vitest';
import { readManifest, workspacePackages } from '../../scripts/lib/workspace.mjs';
import { root, runProgram } from '../support/child.js';
import { simulatedDriverEnv } from '../support/cuda.mjs';
import { linuxTest } from '../support/declared.js';
import { directoryWith } from './projects.js';

const { version, bin } = readManifest(root);

function strided(args, { from = root, env } = {}) {
  return runProgram(process.execPath, [join(from, bin.strided), ...args], { env });
}

async function doctor(options) {
  const { code, stdout, stderr } = await strided(['doctor', '--json'], options);
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  const about = (part) => report.problems.filter((problem) => problem.part === part);
  return { code, report, about };
}

/** A copy of the built packages, with the path that one of its addons has. */
function installation(folder, binaryName) {
  const project = directoryWith();
  for (const { directory, manifest } of workspacePackages()) {
    const target = join(project, 'node_modules', manifest.name);
    for (const entry of [...manifest.files, 'package.json']) {
      const file = entry.replace('*', `${manifest.napi?.binaryName}.${platformName()}`);
      cpSync(join(directory, file), join(target, file), { recursive: true });
    }
  }
  const addon = join(
    project,
    'node_modules/@strided',
    folder,
    `${binaryName}.${platformName()}.node`,
  );
  return { from: join(project, 'node_modules/strided'), addon };
}

describe('strided doctor', () => {
  linuxTest(
    'reports the addon, Python, its libraries and each device when all is well',
    async () => {
      const { code, report } = await doctor({ env: simulatedDriverEnv({ VERSION: 12040 }) });
      expect(report).toMatchObject({
        version,
        runtime: `Node.js ${process.versions.node}`,
        platform: platformName(),
        addon: { instructionSet: native().instructionSet(), threads: native().threadCount() },
        cuda: { driverVersion: '12.4', devices: [{ id: 0 }, { id: 1 }] },
        python: { starts: true, libpython: expect.stringMatching(/python3/) },
        problems: [],
      });
      expect(report.python.libraries.numpy).toMatch(/^2\./);
      expect(code).toBe(0);
    },
  );

  linuxTest('prints the same facts as text', async () => {
    const env = simulatedDriverEnv();
    const [{ report }, { stdout }] = await Promise.all([
      doctor({ env }),
      strided(['doctor'], { env }),
    ]);
    const { addon, cuda, python } = report;
    expect(stdout).toMatch(new RegExp(`Threads +${addon.threads}\n`));
    for (const fact of [addon.instructionSet, cuda.devices[1].name, python.libpython, 'numpy 2.']) {
      expect(stdout).toContain(fact);
    }
    expect(stdout).toContain(`Environment          ${python.environment}\n`);
    expect(stdout).toMatch(/^Chosen since +STRIDED_PYTHON names it$/m);
    expect(stdout).toMatch(/No problems found\.\n$/);
  });

  linuxTest.each([
    ['is too old', { VERSION: 11080 }, /CUDA 11\.8/, /12\.0 or later/],
    ['sees no device', { DEVICES: 0 }, /device/i, /CUDA_VISIBLE_DEVICES/],
    ["is the toolkit's stub", { STUB: 1 }, /stub/, /library path/],
  ])(
    'gives the fix for a driver that %s, and still succeeds',
    async (_, settings, problem, fix) => {
      const { code, report, about } = await doctor({ env: simulatedDriverEnv(settings) });
      expect(report.cuda).toBeNull();
      expect(about('cuda')).toMatchObject([{ problem, fix }].map(matching));
      expect(code).toBe(0);
    },
  );

  linuxTest('gives the fix when no driver loads', async () => {
    // A file that is no library hides a real driver too.
    const env = { LD_LIBRARY_PATH: directoryWith({ 'libcuda.so.1': '' }) };
    const { code, stdout } = await strided(['doctor'], { env });
    expect(stdout).toMatch(/libcuda\.so\.1 did not load.*\n {2}Fix: install an NVIDIA driver/);
    expect(code).toBe(0);
  });

  test('gives the fix when there is no Python, and still succeeds', async () => {
    const executable = join(directoryWith(), 'python');
    const { code, report, about } = await doctor({ env: { STRIDED_PYTHON: executable } });
    expect(report.python).toMatchObject({ executable, version: null, starts: false });
    expect(about('python')).toMatchObject([
      matching({ problem: /cannot run/, fix: /install CPython/ }),
    ]);
    expect(code).toBe(0);
  });

  test("gives the fix when only Python's addon is missing", async () => {
    const { from, addon } = installation('python', 'strided-python');
    rmSync(addon);
    const { code, report, about } = await doctor({ from });
    expect(report.python.starts).toBe(false);
    expect(about('python')[0].fix).toContain(`install @strided/python-${platformName()}`);
    expect(code).toBe(0);
  });

  test.each([
    ['missing', (addon) => rmSync(addon), /is not installed/],
    ['damaged', (addon) => writeFileSync(addon, 'no library'), /did not load/],
  ])('fails with the fix when the addon is %s', async (_, spoil, problem) => {
    const { from, addon } = installation('native', 'strided');
    spoil(addon);
    const { code, report } = await doctor({ from });
    expect(report).toMatchObject({ addon: null, cuda: null, python: { starts: false } });
    expect(report.problems).toMatchObject([
      matching({ problem, fix: /install @strided\/native-/ }),
    ]);
    expect(code).toBe(1);
  });

  test('shows which back end runs', async () => {
    const { from, addon } = installation('native', 'strided');
    expect((await strided(['doctor'], { from })).stdout).toMatch(/^Back end +addon$/m);
    rmSync(addon);
    const missing = await doctor({ from });
    expect(missing.report.backend).toBeNull();
    expect(missing.about('addon')[0].fix).toContain('STRIDED_BACKEND=javascript');
    const chosen = await strided(['doctor'], { from, env: { STRIDED_BACKEND: 'javascript' } });
    expect(chosen).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Back end +javascript/m),
    });
    const misspelt = await doctor({ env: { STRIDED_BACKEND: 'js' } });
    expect([misspelt.code, misspelt.about('addon')]).toMatchObject([
      1,
      [matching({ problem: /STRIDED_BACKEND is .js./, fix: /addon or javascript/ })],
    ]);
  });

  test('prints its help and its version', async () => {
    const usage = expect.stringMatching(/^Usage: strided doctor \[--json]/);
    expect(await strided(['--help'])).toMatchObject({ code: 0, stdout: usage });
    expect(await strided(['doctor', '-h'])).toMatchObject({ code: 0, stdout: usage });
    expect(await strided(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  });

  test.each([
    [[], 'give a command'],
    [['docter'], "there is no command 'docter'"],
    [['doctor', 'now'], "there is no command 'doctor now'"],
    [['doctor', '--jsno'], "there is no option 'jsno'"],
    [['doctor', '--json=no'], '--json takes no value'],
  ])('refuses %j with its usage', async (args, reason) => {
    const stderr = expect.stringContaining(`strided: ${reason}\n\nUsage:`);
    expect(await strided(args)).toMatchObject({ code: 2, stdout: '', stderr });
  });
});

function matching({ problem, fix }) {
  return { problem: expect.stringMatching(problem), fix: expect.stringMatching(fix) };
}
