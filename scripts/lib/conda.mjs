// Programs from conda-forge, such as other versions of Node, Python and Rust, kept under .cache/.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cached, python } from './cache.mjs';
import { outputOf, root } from './run.mjs';

const cache = join(root, '.cache/conda');

const FETCH_MICROMAMBA = `
import asyncio, sys, rattler
async def fetch():
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=system)
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(fetch())
`;

/** The one on the PATH; else conda-forge's, fetched with the conda project's installer from PyPI. */
function micromamba() {
  if (outputOf('micromamba', ['--version']) !== null) return 'micromamba';
  const directory = cached(join(cache, 'micromamba'), (draft) => {
    const library = join(draft, 'rattler');
    const flags = ['--quiet', '--disable-pip-version-check', `--target=${library}`];
    execFileSync(python, ['-m', 'pip', 'install', ...flags, 'py-rattler==0.30.0']);
    const env = { ...process.env, PYTHONPATH: library };
    execFileSync(python, ['-c', FETCH_MICROMAMBA, join(draft, 'prefix')], { env });
  });
  return join(directory, 'prefix/bin/micromamba');
}

/** The prefix of an environment with these packages, or flags of micromamba. Processes may race to make it. */
export function condaEnvironment(...specs) {
  const link = join(
    cache,
    specs
      .join('+')
      .replace(/[^\w.+]+/g, '-')
      .replace(/^-/, ''),
  );
  if (existsSync(link)) return link;
  mkdirSync(cache, { recursive: true });
  // A conda prefix cannot be renamed, so a link to it is what appears once it is whole.
  const draft = mkdtempSync(`${link}-`);
  try {
    const flags = [
      '--yes',
      '--quiet',
      '--channel=conda-forge',
      `--prefix=${join(draft, 'prefix')}`,
    ];
    execFileSync(micromamba(), ['create', ...flags, ...specs], { timeout: 280_000 });
    symlinkSync(join(basename(draft), 'prefix'), link, 'dir');
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(link)) throw error;
  }
  return link;
}
