// Builds programs/bundled.js for production with each tool, which gets no setting for Strided.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { build as esbuild } from 'esbuild';
import { expect, vi } from 'vitest';
import { npmPackage } from '../../scripts/lib/cache.mjs';
import { freePort } from '../../scripts/lib/port.mjs';
import { root, runProgram } from '../support/child.js';
import { directoryWith, outsideNpm } from './projects.js';

const tool = (name, version) => createRequire(import.meta.url)(npmPackage(name, version));

const WORK = readFileSync(new URL('programs/bundled.js', import.meta.url), 'utf8');

/** The project's own files. `main.js` and `main.cjs` print the result. */
export const SOURCES = {
  'bundled.js': WORK,
  'main.js': "import { work } from './bundled.js'; work('a.npz').then(console.log);",
  'main.cjs': `${WORK.replace(/import (.*) from 'strided'/, "const $1 = require('strided')").replace('export ', '')}
    work('a.npz').then(console.log);`,
};

async function webpack(cwd, filename, settings = {}) {
  const output = { path: join(cwd, dirname(filename)), filename: filename.split('/').pop() };
  const stats = await promisify(tool('webpack', '5.114.5'))({
    context: cwd,
    entry: './main.js',
    target: 'node',
    mode: 'production',
    ...settings,
    output: { ...output, ...settings.output },
  });
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  expect([...errors, ...warnings]).toEqual([]);
}

async function vite(cwd, filename, config) {
  const options = { ssr: 'main.js', outDir: dirname(filename) };
  writeFileSync(
    join(cwd, 'vite.config.js'),
    `export default ${JSON.stringify({ ...config, build: options })}`,
  );
  const program = join(root, 'node_modules/vite/bin/vite.js');
  const { code, stderr } = await runProgram(process.execPath, [program, 'build'], { cwd });
  expect([code, stderr]).toEqual([0, '']);
}

function withEsbuild(settings) {
  return async (cwd, outfile) => {
    const options = { bundle: true, platform: 'node', minify: true, outfile, ...settings };
    const { warnings } = await esbuild({
      absWorkingDir: cwd,
      entryPoints: ['main.js'],
      ...options,
    });
    expect(warnings).toEqual([]);
  };
}

/** By name: the file that it writes, and how. All of Strided's JavaScript is then in that file. */
export const BUNDLERS = {
  webpack: ['webpack/main.cjs', webpack],
  'webpack, as an ES module': [
    'webpack-esm/main.mjs',
    (cwd, file) =>
      webpack(cwd, file, { experiments: { outputModule: true }, output: { module: true } }),
  ],
  'esbuild, as CommonJS': ['esbuild/main.cjs', withEsbuild({ format: 'cjs' })],
  'esbuild, as an ES module': ['esbuild-esm/main.mjs', withEsbuild({ format: 'esm' })],
  'Vite SSR, with no externals': [
    'vite-whole/main.js',
    (cwd, file) => vite(cwd, file, { ssr: { noExternal: true } }),
  ],
};

/** Vite leaves the packages out by default. */
export const VITE = ['vite/main.js', (cwd, file) => vite(cwd, file, {})];

/** A new folder with only the files that `@vercel/nft` lists for `entry`. */
export async function traced(cwd, entry) {
  const { nodeFileTrace } = tool('@vercel/nft', '1.11.23');
  const { fileList } = await nodeFileTrace([join(cwd, entry)], { base: cwd });
  const folder = directoryWith();
  for (const file of fileList) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    cpSync(join(cwd, file), join(folder, file), { verbatimSymlinks: true, recursive: true });
  }
  return folder;
}

const ROUTE = `import { work } from '../../bundled.js';
  export const dynamic = 'force-dynamic';
  export const GET = async () => new Response(await work('a.npz'));`;

/** Next.js gives each kind of route a copy of a package, and leaves it out of the older kind's bundle. */
export const NEXT_APP = {
  'next.config.mjs': "export default { output: 'standalone' };",
  'app/first/route.js': ROUTE,
  'app/second/route.js': ROUTE,
  'pages/api/older.js': `import { work } from '../../bundled.js';
    export default async (_, response) => response.end(await work('a.npz'));`,
};

/** A new folder with the standalone output of a build by `--turbopack` or `--webpack`. */
export async function nextStandalone(cwd, flag) {
  const env = { ...outsideNpm, NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: undefined };
  const args = ['node_modules/next/dist/bin/next', 'build', flag];
  const { code, stdout, stderr } = await runProgram(process.execPath, args, {
    cwd,
    env,
    timeout: 280_000,
  });
  expect(code, stdout + stderr).toBe(0);
  expect(stdout + stderr).not.toMatch(/warning/i);
  const folder = directoryWith();
  cpSync(join(cwd, '.next/standalone'), folder, { recursive: true, verbatimSymlinks: true });
  return folder;
}

/** What a standalone server answers at each path, or else what it has printed. */
export async function answersOf(cwd, env, paths) {
  const PORT = await freePort();
  const server = spawn(process.execPath, ['server.js'], {
    cwd,
    env: { ...process.env, ...env, HOSTNAME: '127.0.0.1', PORT, NODE_ENV: undefined },
  });
  const ended = once(server, 'exit');
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  try {
    await vi.waitFor(() => expect(log).toContain('Ready'), 60_000);
    const answers = [];
    for (const path of paths) {
      const response = await fetch(`http://127.0.0.1:${PORT}${path}`);
      answers.push(response.ok ? await response.text() : log);
    }
    return answers;
  } finally {
    server.kill();
    await ended;
  }
}
