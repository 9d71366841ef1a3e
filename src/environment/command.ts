/** `strided python`: changes the project's Python packages, wholly or not at all. */

import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { StridedError } from '@strided/layout';
import { defaultPython, projectRoot, pythonIn } from '@strided/native';
import { inspectPython } from '@strided/python';
import { inert, shown, UsageError } from '../terminal.js';
import { pickPython, requestOf, settingIn, whyUnusable } from './interpreter.js';
import { Uv } from './uv.js';

/** An environment that has this file may be replaced, and may lose what the lockfile does not list. */
const OWN_MARK = '.made-by-strided';

/** With these, uv could change other files than those that can be put back, or choose another Python. */
const ELSEWHERE = [
  ...['active', 'directory', 'package', 'project', 'script'],
  ...['config-file', 'managed-python', 'no-managed-python', 'python-preference'],
];

const FAILURES: Record<string, string> = {
  add: 'add the packages',
  remove: 'remove the packages',
  sync: 'install the packages',
};

interface Request {
  action: string;
  /** What `--python` asks for. */
  python: string | undefined;
  /** The other words, which go to uv as they are. */
  words: string[];
}

function parse([action = '', ...args]: string[]): Request {
  if (!Object.hasOwn(FAILURES, action)) throw new UsageError('give python add, remove or sync');
  const options = { python: { type: 'string', short: 'p' } } as const;
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const words: (string | undefined)[] = [...args];
  let python: string | undefined;
  for (const token of tokens.filter((each) => each.kind === 'option')) {
    if (ELSEWHERE.includes(token.name)) {
      throw new UsageError(
        `python works on this project's .venv; for --${token.name}, run uv itself`,
      );
    }
    if (token.name !== 'python' || !args[token.index].startsWith(token.rawName)) continue;
    python = token.value;
    if (python === undefined) throw new UsageError('--python takes a version or a path');
    words.fill(undefined, token.index, token.index + (token.inlineValue ? 1 : 2));
  }
  const rest = words.filter((word) => word !== undefined);
  if (action !== 'sync' && rest.length === 0)
    throw new UsageError(`give python ${action} a package`);
  return { action, python, words: rest };
}

/** Gives the function that puts a file back as it is now. */
function keep(path: string): () => void {
  const before = existsSync(path) ? readFileSync(path) : undefined;
  return () => {
    if (before === undefined) rmSync(path, { force: true });
    else if (!existsSync(path) || !readFileSync(path).equals(before)) writeFileSync(path, before);
  };
}

/** Why an environment cannot serve, if it cannot. */
function faultOf(uv: Uv, venv: string, request: string | undefined): string | undefined {
  const report = inspectPython({ executable: pythonIn(venv) });
  if (!report.usable) return whyUnusable(report);
  if (report.environment === null) return 'it is no virtual environment';
  // uv would replace such an environment, and all that is in it.
  const madeWith = settingIn(
    join(venv, 'pyvenv.cfg'),
    /^version(?:_info)? *= *(\d+(?:\.\d+){0,2})/m,
  );
  if (madeWith !== undefined && !`${report.version}.`.startsWith(`${madeWith}.`)) {
    return `it was made with Python ${madeWith}, which is now ${report.version}; \`python -m venv --upgrade\` mends that`;
  }
  if (request === undefined) return undefined;
  const found = uv.ask('python', 'find', '--show-version', '--', request);
  return found === report.version
    ? undefined
    : `it has Python ${report.version}, and the project asks for ${request}`;
}

/** uv refuses a package that has the project's own name, as in a folder called `torch`. */
function projectName(root: string): string {
  return [
    ...(basename(root)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []),
    'env',
  ].join('-');
}

/** `uv sync` and `uv remove` uninstall whatever the lockfile lacks, which in another's environment may be anything. */
function flagsToKeepOthers(action: string): string[] {
  return { sync: ['--inexact'], remove: ['--no-sync'] }[action] ?? [];
}

function leftAlone(venv: string, fault: string): StridedError {
  const message = `cannot use ${shown(venv)}: ${fault}. Strided did not make it, and has left it alone; move it away to get a new one`;
  return new StridedError('ERR_UNAVAILABLE', message);
}

/** uv replaces an environment that does not suit its settings, so it is asked first what it would do. */
async function checkIsKept(uv: Uv, venv: string, flags: string[]): Promise<void> {
  const trial = ['sync', '--dry-run', ...flags];
  const plan = uv.ask(...trial, '--output-format=json');
  // Run again, it shows why it failed.
  if (plan === '') await uv.run("read the project's packages", ...trial);
  if (['check', 'update'].includes(JSON.parse(plan || '{}').sync?.action)) return;
  throw leftAlone(venv, "uv's settings, such as python-preference, would have it replaced");
}

/** Runs `strided python` with these arguments. */
export async function changeEnvironment(args: string[]): Promise<void> {
  const { action, python: asked, words } = parse(args);
  const root = projectRoot();
  const [manifest, venv] = [join(root, 'pyproject.toml'), join(root, '.venv')];
  if (action !== 'add' && !existsSync(manifest)) {
    const message = `${shown(root)} has no pyproject.toml; \`strided python add PACKAGE\` makes one`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const uv = await Uv.find({ UV_PROJECT_ENVIRONMENT: venv, VIRTUAL_ENV: venv });
  const request = asked ?? requestOf(root);
  const exists = lstatSync(venv, { throwIfNoEntry: false }) !== undefined;
  const isOwn = !exists || existsSync(join(venv, OWN_MARK));
  const fault = exists ? faultOf(uv, venv, request) : 'it is missing';
  if (fault !== undefined && !isOwn) throw leftAlone(venv, fault);

  const undo = [manifest, join(root, 'uv.lock')].map(keep);
  const old = `${venv}.${randomUUID()}.old`;
  const erase = (path: string): void => rmSync(path, { recursive: true, force: true });
  try {
    if (fault !== undefined) {
      const base = await pickPython(uv, request);
      // An environment cannot be moved once it is made, so it is the old one that moves.
      if (exists) renameSync(venv, old);
      undo.push(() => erase(venv), ...(exists ? [() => renameSync(old, venv)] : []));
      await uv.run('make .venv', 'venv', '--quiet', '--no-project', '--python', base, venv);
    }
    const python = ['--python', pythonIn(venv)];
    if (!existsSync(manifest)) {
      const flags = ['--quiet', '--bare', '--no-workspace', '--name', projectName(root)];
      await uv.run('make pyproject.toml', 'init', ...flags, ...python, root);
    }
    const flags = ['--project', root, ...python];
    if (!isOwn && action !== 'remove') await checkIsKept(uv, venv, flags);
    await uv.run(
      FAILURES[action],
      action,
      ...flags,
      ...(isOwn ? [] : flagsToKeepOthers(action)),
      ...words,
    );
  } catch (error) {
    for (const step of undo) step();
    console.error('The project is as it was.');
    throw error;
  }
  if (isOwn) writeFileSync(join(venv, OWN_MARK), '');
  erase(old);
  console.log(inert(`Python's packages are in ${shown(venv)}`));
  if (!isOwn && action === 'remove') {
    console.log('Strided did not make that environment, so it has uninstalled nothing from it.');
  }
  const { executable, chosenBy } = defaultPython(root);
  if (executable !== pythonIn(venv)) {
    console.log(
      inert(`startPython() will use ${shown(executable)} instead, until ${chosenBy} is unset.`),
    );
  }
}
