import { join } from 'node:path';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';

/** The major versions of Node that Strided is tested on. */
export const NODE_MAJORS = [20, 22, 24];

const running = Number.parseInt(process.versions.node, 10);
const MAIN_MAJOR = NODE_MAJORS.includes(running) ? running : NODE_MAJORS[0];

/** Whether a version may skip what is alike on every Node. Exactly one of {@link NODE_MAJORS} may not. */
export const isExtra = (major: number): boolean => major !== MAIN_MAJOR;

/** The path of a `node` of that major version: the running one if it fits, and else conda-forge's. */
export async function nodeBinary(major: number): Promise<string> {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const prefix = condaEnvironment(major === 20 ? 'nodejs>=20.19,<21' : `nodejs=${major}`);
  return join(prefix, process.platform === 'win32' ? 'node.exe' : 'bin/node');
}
