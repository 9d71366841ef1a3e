// The tarballs, built for production in one folder and run from another, with the first one gone.
import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { platformName } from '@strided/native';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { npmPackage, python } from '../../scripts/lib/cache.mjs';
import { outputOf, runScenario } from '../support/child.js';
import {
  answersOf,
  BUNDLERS,
  NEXT_APP,
  nextStandalone,
  SOURCES,
  traced,
  VITE,
} from './deployments.js';
import { directoryWith, outsideNpm, packTarballs } from './projects.js';

const env = { ...outsideNpm, STRIDED_PYTHON: python, NODE_PATH: undefined };
const ENTRIES = ['main.js', 'main.cjs'];
const NEXT_BUNDLERS = ['turbopack', 'webpack'];
const RESULT = '-1,-3,-2,-4';
const NEXT = { next: '16.5.3', react: '19.3.1', 'react-dom': '19.3.1' };
const timeout = 15 * 60_000;

/** The specifier of each tarball, by its package's name. */
function tarballsByName() {
  const nameOf = (file) => basename(file).replace(/-\d.*/, '').replace('strided-', '@strided/');
  return Object.fromEntries(packTarballs().map((file) => [nameOf(file), `file:${file}`]));
}

const INSTALLERS = {
  npm: (cwd, manifest) => {
    manifest({ dependencies: { ...tarballsByName(), ...NEXT } });
    return outputOf('npm', ['install', '--ignore-scripts', '--prefer-offline'], {
      cwd,
      env,
      timeout,
    });
  },
  // The program can see only `strided`, as when that comes from a registry.
  pnpm: (cwd, manifest) => {
    const { strided, ...overrides } = tarballsByName();
    manifest({ dependencies: { strided, ...NEXT }, pnpm: { overrides } });
    const program = join(npmPackage('pnpm', '10.34.10'), 'bin/pnpm.cjs');
    const folders = ['store', 'cache'].map(
      (name) => `--${name}-dir=${join(inject('sharedFolder'), name)}`,
    );
    return outputOf(process.execPath, [program, 'install', ...folders], { cwd, env, timeout });
  },
};

describe.each(Object.keys(INSTALLERS))('installed by %s', (installer) => {
  const built = directoryWith({ ...SOURCES, ...NEXT_APP });
  const moved = join(directoryWith(), 'moved');
  const outputs = {};

  beforeAll(async () => {
    await INSTALLERS[installer](built, (fields) =>
      writeFileSync(
        join(built, 'package.json'),
        JSON.stringify({ private: true, type: 'module', ...fields }),
      ),
    );
    for (const [file, bundle] of [...Object.values(BUNDLERS), VITE]) await bundle(built, file);
    for (const entry of ENTRIES) outputs[entry] = await traced(built, entry);
    for (const bundler of NEXT_BUNDLERS)
      outputs[bundler] = await nextStandalone(built, `--${bundler}`);
    renameSync(built, moved);
  }, timeout);

  test.each(Object.entries({ ...BUNDLERS, 'Vite SSR': VITE }))(
    'a project that is built by %s runs after it has moved',
    async (_, [file]) => {
      expect(readFileSync(join(moved, file), 'utf8')).not.toContain(built);
      expect(await runScenario(join(moved, file), { cwd: directoryWith(), env })).toBe(
        `${RESULT}\n`,
      );
    },
  );

  test.each(ENTRIES)('the files that @vercel/nft lists for %s run', async (entry) => {
    expect(await runScenario(entry, { cwd: outputs[entry], env })).toBe(`${RESULT}\n`);
  });

  test.each(NEXT_BUNDLERS)("Next.js's standalone output runs, by %s", async (how) => {
    const paths = ['/first', '/api/older', '/second', '/first'];
    expect(await answersOf(outputs[how], env, paths)).toEqual(paths.map(() => RESULT));
  });

  test.each(Object.entries(BUNDLERS))(
    'a bundle by %s runs alone once the remedy for each addon is followed',
    async (_, [file]) => {
      const cwd = directoryWith({ 'package.json': '{ "type": "module" }' });
      cpSync(join(moved, file), join(cwd, basename(file)));
      for (const [name, binary] of [
        ['native', 'strided'],
        ['python', 'strided-python'],
      ]) {
        const [from, addon] = [
          `@strided/${name}-${platformName()}`,
          `${binary}.${platformName()}.node`,
        ];
        // Node would print the bundle's one long line first.
        const report =
          "data:text/javascript,process.on('uncaughtException', (error) => console.log(error.message))";
        const message = await outputOf(process.execPath, ['--import', report, basename(file)], {
          cwd,
          env,
        });
        expect(message).toMatch(
          new RegExp(`install ${from} .* put its ${addon} beside your bundle`),
        );
        await outputOf(
          'tar',
          ['-xf', tarballsByName()[from].slice(5), '--strip-components=1', `package/${addon}`],
          { cwd },
        );
      }
      expect(await runScenario(basename(file), { cwd, env })).toBe(`${RESULT}\n`);
    },
  );
});
