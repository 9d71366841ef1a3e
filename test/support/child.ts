import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { commandLine } from '../../scripts/lib/commands.mjs';
import { withPlainLines } from './platform.mjs';

/** The root of the checkout. */
export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a program to its end, and never rejects. `code` is null if a signal ended it. */
export function runProgram(command, args, { env = {}, cwd = root, timeout = 110_000 } = {}) {
  const options = { cwd, timeout, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    execFile(...commandLine(command, args), options, (error, ...printed) => {
      const [stdout, stderr] = printed.map(withPlainLines);
      resolve({ code: error ? error.code : 0, signal: error?.signal ?? null, stdout, stderr });
    });
  });
}

/** Runs a program and gives what it printed. A crash or any exit code but 0 throws. */
export async function outputOf(command, args, options) {
  const { code, signal, stdout, stderr } = await runProgram(command, args, options);
  if (code === 0) return stdout;
  throw new Error(
    `${command} ${args.join(' ')} ended with ${signal ?? code}\n${stdout}\n${stderr}`,
  );
}

/** Runs a script (a path or URL) in its own Node process, with `gc()` exposed. */
export function runScenario(file, { node = process.execPath, args = [], ...options } = {}) {
  const path = file instanceof URL ? fileURLToPath(file) : file;
  return outputOf(node, ['--expose-gc', path, ...args], options);
}

/** Runs the source of an ES module in its own Node process, with `gc()` exposed. */
export function runSource(source, { node = process.execPath, ...options } = {}) {
  return outputOf(node, ['--expose-gc', '--input-type=module', '--eval', source], options);
}

/** The same, where `folder` is a file system of 1 MiB. It needs Linux's user namespaces, and no privilege. */
export function withSmallMount(folder, source) {
  const script = 'mount -t tmpfs -o size=1m small "$0" && exec "$@"';
  const node = [process.execPath, '--input-type=module', '--eval', source];
  return outputOf('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, folder, ...node]);
}
