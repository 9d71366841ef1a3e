/** `strided types`: writes TypeScript's declarations of Python modules. */

import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, StridedError } from '@strided/layout/internal';
import { cacheFolder, platformName, projectRoot } from '@strided/native';
import { inspectPython } from '@strided/python';
import { whyUnusable } from '../environment/interpreter.js';
import { Uv } from '../environment/uv.js';
import { inert, shown, UsageError } from '../terminal.js';

const HEADER = '// Written by `strided types`. Do not edit it. Its sources: ';

/** The newest mypy that runs on a version of Python. Its internals change, so it is pinned. */
function mypyFor(series: string): string {
  return series === '3.9' ? '1.19.1' : '2.5.0';
}

/** A folder that has mypy for this Python. It is kept apart, so that the project's environment does not change. */
async function mypyFolder(executable: string, version: string): Promise<string> {
  const series = version.split('.', 2).join('.');
  const folder = join(cacheFolder('mypy'), `${mypyFor(series)}-${series}-${platformName()}`);
  if (existsSync(folder)) return folder;
  const uv = await Uv.find();
  console.error(`Fetching mypy ${mypyFor(series)}, which reads Python's annotations`);
  const draft = `${folder}.${randomUUID()}`;
  try {
    const flags = ['--quiet', '--compile-bytecode', '--python', executable, '--target', draft];
    await uv.run('fetch mypy', 'pip', 'install', ...flags, `mypy==${mypyFor(series)}`);
    if (!existsSync(folder)) renameSync(draft, folder);
    return folder;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

const isPath = (source: string): boolean => /[/\\]|\.pyi?$/.test(source);

/** The declarations of these modules, and of these files, whose paths are absolute. */
async function declarationsOf(sources: string[], root: string): Promise<string> {
  const missing = sources.find((source) => isPath(source) && !existsSync(source));
  if (missing !== undefined) throw new StridedError('ERR_IO', `there is no file ${shown(missing)}`);
  const report = inspectPython();
  if (!report.usable) throw new StridedError('ERR_UNAVAILABLE', whyUnusable(report));
  const request = {
    mypy: await mypyFolder(report.executable, report.version as string),
    root,
    files: sources.filter(isPath),
    modules: sources.filter((source) => !isPath(source)),
  };
  const script = fileURLToPath(new URL('./write_types.py', import.meta.url));
  const { status, signal, stdout, stderr } = spawnSync(report.executable, ['-B', script], {
    input: JSON.stringify(request),
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
  });
  const failure = `Python ended with ${signal ?? `status ${status}`}\n${stderr}`;
  const answer = status === 0 ? JSON.parse(stdout) : { problem: failure };
  if (answer.problem === undefined) return answer.declarations;
  throw new StridedError('ERR_PYTHON', answer.problem);
}

/** The sources that a file's first line lists. */
function sourcesIn(text: string): string[] | undefined {
  try {
    const listed: unknown[] = JSON.parse(text.split('\n', 1)[0].slice(HEADER.length));
    return listed.map(String);
  } catch {
    return undefined;
  }
}

/** Paths are written from the file's own folder, so that the line is the same in every clone. */
function headerFor(sources: string[], folder: string): string {
  const listed = sources.map((source) =>
    isPath(source) ? `./${relative(folder, source).replaceAll('\\', '/')}` : source,
  );
  return `${HEADER}${inert(JSON.stringify([...new Set(listed)].sort()))}\n`;
}

function onDisk<T>(path: string, use: () => T): T {
  try {
    return use();
  } catch (cause) {
    throw new StridedError('ERR_IO', `cannot use ${shown(path)}: ${messageOf(cause)}`, { cause });
  }
}

/** Runs `strided types` for these files and modules. */
export async function writeTypes(
  named: string[],
  { check, out }: { check: boolean; out: string | undefined },
): Promise<void> {
  const root = projectRoot();
  const path = resolve(out ?? join(root, 'strided-python.d.ts'));
  const name = shown(relative('.', path));
  if (!path.endsWith('.d.ts')) throw new UsageError('--out must end in .d.ts');
  // Git may have changed its line endings, and an editor may have added a byte order mark.
  const read = (): string => new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
  const before = existsSync(path) ? onDisk(path, read) : '';
  if (before !== '' && !before.startsWith(HEADER)) {
    throw new StridedError(
      'ERR_IO',
      `${name} was not written by this command; move it, or use --out`,
    );
  }
  const [listed, base] = named.length > 0 ? [named, '.'] : [sourcesIn(before), dirname(path)];
  if (listed === undefined) throw new UsageError('give types a Python file or a module');
  const sources = listed.map((source) => (isPath(source) ? resolve(base, source) : source));
  const text = headerFor(sources, dirname(path)) + (await declarationsOf(sources, root));
  if (text === before) return console.log(inert(`${name} is up to date`));
  if (check) {
    const state = before === '' ? 'missing' : 'out of date';
    throw new StridedError('ERR_FORMAT', `${name} is ${state}; run this command without --check`);
  }
  onDisk(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  });
  console.log(inert(`Wrote ${name}`));
}
