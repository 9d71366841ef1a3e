import {
  checkedOptions,
  describe,
  markClass,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { addon } from '../addon/addon.js';

const EXECUTOR_OPTIONS = /* @__PURE__ */ optionNames<ExecutorOptions>({ threads: true });

const MOST_THREADS = 1024;

/** The options of `py.executor`. */
export interface ExecutorOptions {
  /** How many calls may run at once. The default is 1. */
  threads?: number;
}

/** Threads for `callAsync`, from `py.executor`. They start calls in order, and start on first need. */
export interface Executor extends Disposable {
  /** How many calls may run at once. */
  readonly threads: number;
  /**
   * Refuses further calls. Those that are queued still run, and then the threads end. It never
   * throws.
   *
   * @example
   * ```ts
   * const py = startPython();
   * const executor = py.executor();
   * const root = py.callAsync(py.import('math').sqrt, [9], { executor });
   * executor.close();
   * console.log(await root); // 3
   * ```
   */
  close(): void;
}

/** The addon's number for each executor that is open. */
const numbers = new WeakMap<Executor, number>();
let dropped: FinalizationRegistry<number> | undefined;

export class ThreadPool implements Executor {
  readonly threads: number;

  static {
    markClass(ThreadPool, 'py.executor() result');
  }

  constructor(options?: ExecutorOptions) {
    const { threads = 1 } = checkedOptions(options, EXECUTOR_OPTIONS);
    if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
      const message = `threads must be an integer from 1 to ${MOST_THREADS}, got ${describe(threads)}`;
      throw new StridedError('ERR_ARGUMENT', message);
    }
    this.threads = threads;
    const number = addon.openExecutor(threads);
    numbers.set(this, number);
    dropped ??= new FinalizationRegistry(addon.closeExecutor);
    dropped.register(this, number);
  }

  close(): void {
    const number = numbers.get(this);
    if (number !== undefined) addon.closeExecutor(number);
    numbers.delete(this);
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

/** The addon's number for an `executor` option; `undefined` for the default one. */
export function numberOf(executor: unknown): number | undefined {
  if (executor === undefined) return undefined;
  if (!(executor instanceof ThreadPool)) {
    const message = `executor must come from py.executor(), got ${describe(executor)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const number = numbers.get(executor);
  if (number !== undefined) return number;
  throw new StridedError(
    'ERR_CLOSED',
    'this executor has been closed; close it after its last call',
  );
}
