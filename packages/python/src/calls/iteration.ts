/** `for await` over Python's iterables, off the event loop. An item is read only when it is asked for. */

import { onAbort } from '@strided/layout/internal';
import { addon, type Encoded } from '../addon/addon.js';
import { written } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import { ATTRIBUTE, CALL } from '../generated/python-tag.js';
import type { Bridge } from '../values/bridge.js';
import { type Reference, referenceOf } from '../values/reference.js';
import type { PyObject, PyValue } from '../values/types.js';
import { isThreadToSpare, noteAbandoned, threadToSpare } from './abandoned.js';
import { numberOf, ThreadPool } from './executor.js';
import { discard, type Submit } from './promises.js';

type Step = IteratorResult<PyValue, undefined>;

const done = (): Step => ({ done: true, value: undefined });

interface Asker {
  resolve(step: Step): void;
  reject(reason: unknown): void;
}

/** Not an async generator, whose `return()` would wait behind a step that may never end. */
export class Iteration implements AsyncIterableIterator<PyValue> {
  readonly #bridge: Bridge;
  /** An `Iteration` or an `AsyncIteration` of the Python package. */
  readonly #source: PyObject;
  /** The thread of a blocking iterable. */
  readonly #executor: ThreadPool | undefined;
  readonly #signal: AbortSignal | undefined;
  #stopListening = (): void => {};
  /** The calls of `next()` that have no answer yet. The first one's step is running. */
  readonly #askers: Asker[] = [];
  #step: number | undefined;
  #hasThread = false;
  #isOver = false;
  /** Whether the next call of `next()` must still report the abort. */
  #owesReason = false;
  #afterStep: (() => void) | undefined;

  constructor(bridge: Bridge, iterable: unknown, signal?: AbortSignal) {
    this.#bridge = bridge;
    const isAsync =
      referenceOf(iterable) && this.#bridge.callHelper(helpers.IS_ASYNC_ITERABLE, [iterable]);
    this.#source = isAsync
      ? this.#bridge.callHelper(helpers.ASYNC_ITERATION, [iterable])
      : this.#bridge.callHelper(helpers.ITERATION, [iterable]);
    this.#executor = isAsync ? undefined : new ThreadPool();
    this.#signal = signal;
    this.#stopListening = onAbort(signal, () => this.#abort());
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<Step> {
    return new Promise((resolve, reject) => {
      if (this.#owesReason) reject(this.#signal?.reason);
      else if (this.#isOver) resolve(done());
      else if (this.#askers.push({ resolve, reject }) === 1) this.#startWhenPossible();
      this.#owesReason = false;
    });
  }

  /** Closes a generator, and waits for that unless a step had to be aborted first. */
  async return(): Promise<Step> {
    const wasIdle = this.#step === undefined;
    this.#owesReason = false;
    const closing = this.#end();
    if (wasIdle) await this.#unlessAborted(closing);
    else closing.catch(() => {});
    return done();
  }

  #unlessAborted(closing: Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      const stopListening = onAbort(this.#signal, resolve);
      closing.then(resolve, reject).finally(stopListening);
    });
  }

  #submit(method: 'step' | 'close', onEnd: Parameters<Submit>[0]): number {
    const { expression } = referenceOf(this.#source) as Reference;
    const bound: Encoded = [ATTRIBUTE, expression, method];
    return this.#executor === undefined
      ? addon.startTask(written(bound), onEnd)
      : addon.evaluateAsync(written([CALL, bound, null]), onEnd, numberOf(this.#executor));
  }

  #startWhenPossible(): void {
    if (this.#executor === undefined || this.#hasThread || isThreadToSpare()) this.#startStep();
    else
      threadToSpare().then(
        () => this.#isOver || this.#startStep(),
        (error) => this.#fail(error),
      );
  }

  #startStep(): void {
    this.#hasThread = true;
    try {
      this.#step = this.#submit('step', (result) => {
        this.#step = undefined;
        if (!this.#isOver) return this.#answer(result);
        discard(this.#bridge, result);
        this.#afterStep?.();
      });
    } catch (error) {
      this.#fail(error);
    }
  }

  #answer(result: Encoded): void {
    let value: PyValue;
    try {
      value = this.#bridge.decode(result);
    } catch (error) {
      this.#fail(error);
      return;
    }
    if (value === undefined) {
      this.#end(false);
      return;
    }
    this.#askers.shift()?.resolve({ done: false, value });
    if (this.#askers.length > 0) this.#startStep();
  }

  #fail(reason: unknown): void {
    this.#askers.shift()?.reject(reason);
    this.#end(false);
  }

  #abort(): void {
    this.#owesReason = this.#askers.length === 0;
    for (const asker of this.#askers.splice(0)) asker.reject(this.#signal?.reason);
    // The reason is what the loop throws, so a failure to close has nowhere to go.
    this.#end().catch(() => {});
  }

  /** Answers whoever still asks, stops the running step, and lets go of the iterable and its thread. */
  async #end(mustClose = true): Promise<void> {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#stopListening();
    for (const asker of this.#askers.splice(0)) asker.resolve(done());
    try {
      if (this.#step !== undefined) {
        addon.abort(this.#step);
        const ended = new Promise<void>((resolve) => {
          this.#afterStep = resolve;
        });
        if (this.#executor !== undefined) noteAbandoned(ended);
        await ended;
      }
      if (mustClose)
        this.#bridge.decode(
          await new Promise<Encoded>((resolve) => this.#submit('close', resolve)),
        );
    } finally {
      this.#executor?.close();
      this.#source[Symbol.dispose]();
    }
  }
}
