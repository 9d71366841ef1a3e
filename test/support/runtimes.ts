import { join } from 'node:path';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';

/** The major versions of Node that Strided is tested on. */
export const NODE_MAJORS = [20, 22, 24];

/** The path of a `node` of that major version: the running one if it fits, and else conda-forge's. */
export async function nodeBinary(major: number): Promise<string> {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const prefix = condaEnvironment(major === 20 ? 'nodejs>=20.19,<21' : `nodejs=${major}`);
  return join(prefix, process.platform === 'win32' ? 'node.exe' : 'bin/node');
}
