// The tarballs of `npm run pack`, installed in empty projects on a machine with no Rust.
import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { platformName } from '@strided/native';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { python } from '../../scripts/lib/cache.mjs';
import { readManifest } from '../../scripts/lib/workspace.mjs';
import { outputOf, root, runProgram, runScenario, runSource } from '../support/child.js';
import { simulatedDriverEnv } from '../support/cuda.mjs';
import { barePath, emptyProject, outsideNpm, packTarballs } from './projects.js';
import { startSquattedRegistry } from './registry.js';
import { RUNTIMES } from './runtimes.js';

const ADDON = `native-${platformName()}`;
const BUFFER = ['layout', 'native', ADDON, 'buffer'];
const VIEW = [...BUFFER, 'dlpack', 'cai', 'memoryview'];
const env = { ...outsideNpm, PATH: barePath(), STRIDED_PYTHON: python };

let tarballs: string[];
let registry: Awaited<ReturnType<typeof startSquattedRegistry>>;
beforeAll(async () => {
  [tarballs, registry] = [packTarballs(), await startSquattedRegistry()];
});
afterAll(() => registry?.close());

/** Installs those of `@strided/*` (all, if none is named), and expects npm to fetch none of them. */
async function install(names?, others = []) {
  const cwd = emptyProject();
  const isWanted = (file) =>
    names?.includes(/^strided-(.*)-\d+\.\d+\.\d+/.exec(basename(file))?.[1]) ?? true;
  // The other packages are fetched at the versions that the checkout tests with.
  const pinned = others.map(
    (name) => `${name}@${readManifest(join(root, 'node_modules', name)).version}`,
  );
  const flags = [`--@strided:registry=${registry.url}`, '--prefer-offline'];
  if (names !== undefined && others.length === 0) flags.push(`--registry=${registry.url}`);
  const options = { cwd, env, timeout: 280_000 };
  await outputOf('npm', ['install', ...flags, ...tarballs.filter(isWanted), ...pinned], options);
  expect(registry.downloads()).toEqual([]);
  expect(readFileSync(join(cwd, 'package-lock.json'), 'utf8')).not.toContain(registry.url);
  return { cwd, env };
}

function installedIn({ cwd }, scope = '') {
  return readdirSync(join(cwd, 'node_modules', scope)).filter((name) => !name.startsWith('.'));
}

test('all the tarballs install with few other packages and no install script', async () => {
  const project = await install();
  expect(installedIn(project)).toEqual([
    '@strided',
    ...[
      'ansi-regex',
      'cli-progress',
      'emoji-regex',
      'fflate',
      'is-fullwidth-code-point',
      'is-network-error',
    ],
    ...['minipass', 'minizlib', 'p-retry', 'strided', 'string-width', 'strip-ansi'],
  ]);
  await outputOf('npm', ['ls', '--all'], project);
  for (const name of [
    'strided',
    ...installedIn(project, '@strided').map((each) => `@strided/${each}`),
  ]) {
    const directory = join(project.cwd, 'node_modules', name);
    const files = readdirSync(directory);
    expect(readManifest(directory).scripts, name).toBeUndefined();
    expect(files, name).toEqual(expect.arrayContaining(['LICENSE', 'README.md']));
    expect(files, name).not.toContain('node_modules');
    expect(
      files.some((file) => file.endsWith('.node')),
      name,
    ).toBe(name.endsWith(platformName()));
  }
  const { version, optionalDependencies } = readManifest(
    join(project.cwd, 'node_modules/@strided/native'),
  );
  expect(optionalDependencies).toEqual({ [`@strided/${ADDON}`]: version });
  const report = JSON.parse(
    await outputOf('npm', ['exec', '--offline', '--', 'strided', 'doctor', '--json'], project),
  );
  expect(report).toMatchObject({
    addon: { threads: expect.any(Number) },
    python: { starts: true },
  });
});

describe('with the frameworks of the main job', () => {
  let project: Awaited<ReturnType<typeof install>>;
  beforeAll(async () => {
    project = await install(undefined, ['sharp', '@types/node']);
    cpSync(join(root, 'examples/main-job'), join(project.cwd, 'main-job'), { recursive: true });
  });

  test('TypeScript under nodenext checks it and runs it, as ESM and as CommonJS', async () => {
    copyFileSync(join(project.cwd, 'preprocess.mts'), join(project.cwd, 'preprocess.cts'));
    await runScenario(join(root, 'node_modules/typescript/bin/tsc'), project);
    for (const file of ['compiled/preprocess.mjs', 'compiled/preprocess.cjs']) {
      expect(await runScenario(file, project)).toBe('0,3,1,4,2,5\n');
    }
  });

  describe.each(Object.keys(RUNTIMES))('on %s', (runtime) => {
    let run: (...args: string[]) => Promise<string>;
    beforeAll(async () => {
      const [program, ...flags] = await RUNTIMES[runtime]();
      const quiet = { DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };
      const options = {
        ...project,
        env: simulatedDriverEnv({}, { ...env, ...quiet }),
        timeout: 60_000,
      };
      run = (...args) => outputOf(program, [...flags, ...args], options);
    });

    test('the main job runs from ESM', async () => {
      const output = await run('main-job/main.mjs');
      expect(output).toContain('ok: both sides have one address');
      expect(output).toContain('ok: the file decodes to the expected pixels');
    });

    test('require() gives the instance that import gives', async () => {
      expect(await run('preprocess.cjs')).toBe('0,3,1,4,2,5\n');
    });

    const parts = [
      'views',
      'copies',
      'async copies',
      'ownership',
      'dlpack',
      'workers',
      'batches',
      'files',
      'shared memory',
      'python',
      'cuda',
    ];
    test.each(parts)('the tour of %s passes', async (part) => {
      expect(await run('tour.mjs', part)).toBe('ok\n');
    });

    test('doctor finds no problem', async () => {
      const report = JSON.parse(await run('node_modules/strided/lib/cli.js', 'doctor', '--json'));
      expect(report).toMatchObject({
        runtime: expect.stringContaining(`${runtime}.`),
        problems: [],
      });
    });
  });
});

test('@strided/layout works alone', async () => {
  const project = await install(['layout']);
  expect(installedIn(project, '@strided')).toEqual(['layout']);
  const source = `import { StridedLayout } from '@strided/layout';
    console.log(StridedLayout.dense([2, 3], 4).permuted([1, 0]).strides.join());`;
  expect(await runSource(source, project)).toBe('1,3\n');
});

test('@strided/dlpack works with only its own dependencies, and ships its header', async () => {
  const project = await install([...BUFFER, 'dlpack']);
  const source = `import { importDLPack, toCapsule } from '@strided/dlpack';
    const { layout, dtype } = importDLPack(toCapsule(new Float32Array(6)));
    console.log(layout.shape.join(), dtype.name);
    console.log(import.meta.resolve('@strided/dlpack/include/strided_dlpack.h'));`;
  const [facts, header] = (await runSource(source, project)).split('\n');
  expect(facts).toBe('6 float32');
  expect(existsSync(new URL(header))).toBe(true);
});

test('@strided/cai works with only its own dependencies', async () => {
  const project = await install([...BUFFER, 'cai']);
  const source = `import { exportArrayInterface, importArrayInterface } from '@strided/cai';
    const dict = { shape: [2, 3], typestr: '<f4', data: new Uint8Array(24), version: 3 };
    const first = importArrayInterface({ __array_interface__: dict });
    const second = importArrayInterface({ __array_interface__: exportArrayInterface(first) });
    console.log(second.layout.shape.join(), second.buffer.handle === first.buffer.handle);`;
  expect(await runSource(source, project)).toBe('2,3 true\n');
});

test('one adapter works with its own framework, and brings in no other', async () => {
  const project = await install([...VIEW, 'adapters'], ['ndarray']);
  const { dependencies } = readManifest(join(project.cwd, 'node_modules/ndarray'));
  expect(installedIn(project)).toEqual(
    ['@strided', 'ndarray', ...Object.keys(dependencies)].sort(),
  );
  const source = `import { toNdarray } from '@strided/adapters/ndarray';
    import { StridedMemoryView } from '@strided/memoryview';
    console.log(toNdarray(StridedMemoryView.from(Float32Array.of(1, 2, 3)).sliced('::-1')).get(0));`;
  expect(await runSource(source, project)).toBe('3\n');
});

test('on a platform with no addon, views work and the rest gives the remedy', async () => {
  const project = await install();
  rmSync(join(project.cwd, 'node_modules/@strided', ADDON), { recursive: true });
  expect(await runScenario('tour.mjs', { ...project, args: ['views'] })).toBe('ok\n');
  for (const part of ['copies', 'dlpack', 'python', 'cuda']) {
    const { stderr } = await runProgram(process.execPath, ['tour.mjs', part], project);
    expect(stderr, part).toMatch(new RegExp(`StridedError.*install @strided/${ADDON}`));
    expect(stderr, part).toContain("code: 'ERR_UNAVAILABLE'");
  }
});
