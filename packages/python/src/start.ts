import { isMainThread } from 'node:worker_threads';
import { backend } from '@strided/buffer/internal/backend';
import { addWeight } from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout';
import { type Addon, connect, helper, type Settings } from './addon/addon.js';
import { stopAtExit } from './exit.js';
import * as helpers from './generated/python-helper.js';
import { choose, noteRunning } from './install/choice.js';
import { loadIfRunning, loadWith } from './install/load.js';
import {
  executableOption,
  type Installation,
  type PythonOptions,
  probe,
} from './install/locate.js';
import { fatalProblem } from './install/problems.js';
import { bridge } from './proxy/proxy.js';
import { Interpreter, type Python } from './python.js';

let python: Interpreter | undefined;

/** The executables known to mean the running interpreter. */
const accepted = new Set<string>();

/**
 * Starts CPython in this process, or returns the one that runs: there is one for all threads.
 *
 * @throws `ERR_UNAVAILABLE`, with the fix, if there is no usable Python; `ERR_ARGUMENT` if another
 * one runs already.
 * @example
 * ```ts
 * console.log(startPython().import('math').sqrt(9)); // 3
 * ```
 */
export function startPython(options?: PythonOptions): Python {
  const executable = executableOption(options);
  python ??= join(executable);
  if (executable !== undefined && !accepted.has(executable)) checkIsRunning(executable, python);
  return python;
}

function usable(executable: string): Installation & { libpython: string } {
  const found = probe(executable);
  const fatal = fatalProblem(executable, found);
  if (fatal === undefined) return found as Installation & { libpython: string };
  throw new StridedError('ERR_UNAVAILABLE', `${fatal.problem}; ${fatal.fix}`);
}

/** The addon ignores all but the last of these once Python runs. */
const JOINING: Settings = {
  executable: '',
  version: '',
  libpython: '',
  utf8Mode: false,
  isMainThread,
};

function join(given: string | undefined): Interpreter {
  const running = loadIfRunning();
  const choice = choose(given);
  const { executable } = choice;
  const settings = running === undefined ? { ...usable(executable), isMainThread } : JOINING;
  let loaded: Addon;
  try {
    const table = backend().exchange.bridgeTable();
    loaded = running ?? loadWith(settings.libpython);
    loaded.start(settings, table);
  } catch (cause) {
    const message = `cannot start Python as '${executable}': ${(cause as Error).message}`;
    throw new StridedError('ERR_UNAVAILABLE', message, { cause });
  }
  connect(loaded);
  addWeight(loaded.heldBytes);
  if (isMainThread) stopAtExit();
  const joined = new Interpreter(loaded.running() as string);
  noteRunning(choice, joined.executable, running === undefined);
  if (running === undefined) bridge.callHelper(helpers.ADD_PROJECT, [choice.root]);
  accepted.add(joined.executable);
  if (joined.executable === settings.executable) accepted.add(executable);
  return joined;
}

function checkIsRunning(executable: string, running: Interpreter): void {
  const { prefix, version } = usable(executable);
  if (prefix !== bridge.evaluate(helper(helpers.PREFIX)) || version !== running.version) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `cannot start '${executable}', as this process already runs ${running.executable}; a process ` +
        'has one Python, so give every startPython() the same executable, or none',
    );
  }
  accepted.add(executable);
}
