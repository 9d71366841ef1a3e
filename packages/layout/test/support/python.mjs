import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { venvPython } from '../../../../scripts/lib/venv.mjs';

/** Runs the Python file at `script` with `request` as JSON on its input, and parses its output. */
export async function askPython(script, request) {
  const running = promisify(execFile)(venvPython, ['-B', fileURLToPath(script)], {
    maxBuffer: 2 ** 29,
  });
  // If Python dies early, its exit status and traceback are the error to report, not the pipe.
  running.child.stdin.on('error', () => {});
  running.child.stdin.end(JSON.stringify(request));
  return JSON.parse((await running).stdout);
}
