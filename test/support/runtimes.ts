import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root, runProgram } from './child.js';

/** The major versions of Node that Strided is tested on. */
export const NODE_MAJORS = [20, 22, 24];

const cache = join(root, '.cache/node');

async function install(major: number, prefix: string): Promise<void> {
  const spec = major === 20 ? 'nodejs>=20.19,<21' : `nodejs=${major}`;
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', spec];
  const { code, stdout, stderr } = await runProgram('micromamba', args, { timeout: 280_000 });
  if (code === 'ENOENT') {
    throw new Error(`fetching Node ${major} needs micromamba; install it and put it on the PATH`);
  }
  if (code !== 0) throw new Error(`micromamba could not install ${spec}\n${stdout}\n${stderr}`);
}

/**
 * The path of a `node` of that major version: the running one if it fits, and else conda-forge's,
 * which the first call installs under `.cache/`. Processes may race to install it.
 */
export async function nodeBinary(major: number): Promise<string> {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const link = join(cache, `${major}`);
  const binary = join(link, process.platform === 'win32' ? 'node.exe' : 'bin/node');
  if (existsSync(binary)) return binary;
  mkdirSync(cache, { recursive: true });
  // A conda prefix cannot be renamed, so a link to it is what appears once it is whole.
  const draft = mkdtempSync(`${link}-`);
  try {
    await install(major, join(draft, 'prefix'));
    symlinkSync(join(basename(draft), 'prefix'), link, 'dir');
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(binary)) throw error;
  }
  return binary;
}
