import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { commandLine } from './commands.mjs';

/** The root of the checkout. */
export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Announces a step. */
export function step(text) {
  console.log(`\n==> ${text}`);
}

/** Ends the script with one sentence. */
export function fail(sentence) {
  console.error(sentence);
  process.exit(1);
}

function spawn(command, args, options) {
  const env = {
    ...process.env,
    TURBO_TELEMETRY_DISABLED: '1',
    ORT_DISABLE_TELEMETRY: '1',
    ...options?.env,
  };
  return spawnSync(...commandLine(command, args), { cwd: root, stdio: 'inherit', ...options, env });
}

/** Runs a command, showing its output, and tells whether it succeeded. */
export function succeeds(command, args, options) {
  return spawn(command, args, options).status === 0;
}

/** Runs a command, showing its output, and ends the script if it fails. */
export function run(command, args, options) {
  const { status, signal, error } = spawn(command, args, options);
  if (error) fail(`Could not run ${command}: ${error.message}.`);
  if (signal) fail(`${command} was ended by ${signal}.`);
  if (status !== 0) process.exit(status);
}

/** What a command prints; `null` if it is missing or fails. */
export function outputOf(command, args) {
  const { status, stdout } = spawn(command, args, { stdio: 'pipe', encoding: 'utf8' });
  return status === 0 ? stdout.trim() : null;
}

/** Whether the first dotted number in `text` is `major.minor` or later. */
export function isAtLeast(text, major, minor) {
  const [, first, second] = (/(\d+)\.(\d+)/.exec(text ?? '') ?? []).map(Number);
  return first > major || (first === major && second >= minor);
}

/** The script's `{ values, positionals }`. Anything else ends it with its usage. */
export function argumentsOf(usage, options, mostPositionals = 0) {
  try {
    const parsed = parseArgs({ options, allowPositionals: true });
    if (parsed.positionals.length <= mostPositionals) return parsed;
  } catch {}
  return fail(`Usage: ${usage}`);
}
