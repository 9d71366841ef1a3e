// Directories outside the checkout, in which to be a user of Strided.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, inject } from 'vitest';
import { cached } from '../../scripts/lib/cache.mjs';
import { outputOf, root } from '../support/child.js';

const scratch = mkdtempSync(join(tmpdir(), 'strided-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Undoes what `npm test` put in the environment. */
export const outsideNpm = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^npm_(?!config_(registry|cache|userconfig)$)/.test(name))
      .map((name) => [name, undefined]),
  ),
  INIT_CWD: undefined,
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

/** A new directory that holds `files` (path to text). */
export function directoryWith(files = {}) {
  const directory = mkdtempSync(join(scratch, 'project-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
  return directory;
}

/** A project with no dependencies, and the programs that the tests run in it. */
export function emptyProject() {
  const project = directoryWith({ 'package.json': '{ "private": true, "type": "module" }' });
  cpSync(new URL('programs', import.meta.url), project, { recursive: true });
  return project;
}

/** A PATH with Node, npm and a shell, and nothing else. */
export function barePath() {
  const bin = directoryWith();
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of ['npm', 'npx', 'sh']) {
    const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
    symlinkSync(candidates.find(existsSync), join(bin, name));
  }
  return bin;
}

/** The tarballs of `npm run pack`, which is run on what is built, once for all of the heavy tests. */
export function packTarballs(...flags) {
  const directory = cached(join(inject('sharedFolder'), `tarballs${flags.join()}`), (draft) => {
    const options = { cwd: root, env: { ...process.env, ...outsideNpm }, stdio: 'pipe' };
    execFileSync('npm', ['run', 'pack', '--', '--no-build', ...flags, draft], options);
  });
  return readdirSync(directory).map((name) => join(directory, name));
}

/** A git repository of the working tree as it is now, with nothing installed or built. */
export async function repositoryCopy() {
  const copy = directoryWith();
  const listed = await outputOf('git', [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ]);
  for (const path of listed.split('\0')) {
    if (path && existsSync(join(root, path))) cpSync(join(root, path), join(copy, path));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [
    ['init', '--initial-branch=main'],
    ['add', '--all'],
    [...identity, 'commit', '--no-gpg-sign', '--no-verify', '--message=Copy the working tree'],
  ]) {
    await outputOf('git', args, { cwd: copy });
  }
  return copy;
}
