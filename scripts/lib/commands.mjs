// On Windows npm and the tools that it installs are batch files, which only a shell can run, and a shell
// would split and expand their arguments. So Node runs their scripts instead.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The script of a tool that the checkout has installed, if it has one of that name. */
function toolScript(name) {
  const lockfile = new URL('../../package-lock.json', import.meta.url);
  const { packages } = JSON.parse(readFileSync(lockfile, 'utf8'));
  const isTool = (folder) =>
    folder.lastIndexOf('node_modules/') === 0 && Object.hasOwn(packages[folder].bin ?? {}, name);
  const folder = Object.keys(packages).find(isTool);
  const script = folder && new URL(`${folder}/${packages[folder].bin[name]}`, lockfile);
  return script && existsSync(script) ? fileURLToPath(script) : undefined;
}

function npmScript() {
  if (process.platform !== 'win32') return undefined;
  const { npm_execpath: running } = process.env;
  const beside = join(dirname(process.execPath), 'node_modules/npm/bin/npm-cli.js');
  return running?.endsWith('npm-cli.js') ? running : beside;
}

/** The program and the arguments that run a command with no shell. */
export function commandLine(command, args) {
  const script = command === 'npm' ? npmScript() : /^[\w-]+$/.test(command) && toolScript(command);
  return script ? [process.execPath, [script, ...args]] : [command, args];
}
