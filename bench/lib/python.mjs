/** Makes idioms, as race.mjs takes them, of Python statements. Python times them itself. */

import { readFileSync } from 'node:fs';
import { native } from '@strided/native';
import { startPython } from '@strided/python';

let py;

function python() {
  if (py === undefined) {
    py = startPython();
    const source = readFileSync(new URL('peers.py', import.meta.url), 'utf8');
    py.exec(source, { THREADS: native().threadCount() });
  }
  return py;
}

/** The versions of Python and of the peers that were asked for; `null` for one that is missing. */
export function pythonVersions() {
  return py === undefined ? {} : py.toJs(py.eval('VERSIONS'));
}

/** Python variables: those given, and those that `setup` defines. Dispose of it to free them. */
export class Scope {
  #scope;

  constructor(setup, variables = {}) {
    this.#scope = python().eval('Scope(setup, variables)', { setup, variables });
  }

  /** The value of an expression. */
  value(expression) {
    return this.#scope.value(expression);
  }

  /** Runs statements, which may define more variables. */
  run(code) {
    python().exec('exec(code, scope.names)', { code, scope: this.#scope });
  }

  /** An idiom of a statement. `isRight` is a function, or an expression that sees what it assigned. */
  idiom(statement, isRight) {
    return {
      label: statement,
      check: () => {
        if (typeof isRight === 'string') return this.#scope.outcome(statement, isRight);
        this.#scope.outcome(statement, 'deliver(out, target)');
        return isRight();
      },
      time: (count) => this.#scope.time(statement, count),
    };
  }

  /** The entrant that `make` gives once `setup` has run, if the optional peer `name` is installed. */
  optional(name, setup, make) {
    return this.#scope.extend(name, setup) ? make() : 'not installed';
  }

  close() {
    this.#scope.clear();
    python().release(this.#scope);
  }
}
