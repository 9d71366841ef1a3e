/** One try at some requests, which ends when the program aborts it or the server stalls. */

import { onAbort } from '@strided/layout/internal';
import { Interruption } from './retries.js';

/** Why a request failed, in words that cannot hold its URL or headers, as the error's own can. */
function reasonOf(error: unknown): string {
  const { code, cause, name } = Object(error);
  const known = [cause?.code, code].find((each) => /^[A-Z][A-Z\d_]{2,60}$/.test(each));
  if (known !== undefined) return `the connection failed (${known})`;
  const kind = /^\w{1,40}Error$/.test(name) ? name : 'an error';
  return `fetch() failed with ${kind}; in a browser, check that the server allows this page by CORS`;
}

/** Close it, to stop whatever is still arriving. */
export class Attempt {
  readonly #controller = new AbortController();
  readonly #stallMs: number;
  readonly #forget: () => void;
  /** Rejects what is being waited for, which a program's own `fetch` might never do. */
  #interrupt: (reason: unknown) => void = () => {};

  constructor(signal: AbortSignal | undefined, stallMs: number) {
    this.#stallMs = stallMs;
    this.#forget = onAbort(signal, () => this.#abort(signal?.reason));
  }

  /** For `fetch`. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  #abort(reason: unknown): void {
    this.#interrupt(reason);
    this.#controller.abort(reason);
  }

  /** Waits for the network. Any failure of that is an {@link Interruption}. */
  async wait<T>(start: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const stalled = (): void =>
      this.#abort(new Interruption(`the server sent nothing for ${this.#stallMs / 1000} s`));
    const timer = setTimeout(stalled, this.#stallMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#interrupt = reject;
        start().then(resolve, reject);
      });
    } catch (error) {
      this.signal.throwIfAborted();
      throw new Interruption(reasonOf(error));
    } finally {
      clearTimeout(timer);
    }
  }

  /** The body of a reply, as it arrives. */
  async *body(response: Response): AsyncGenerator<Uint8Array, void, void> {
    const reader = response.body?.getReader();
    while (reader !== undefined) {
      const { done, value } = await this.wait(() => reader.read());
      if (done) return;
      yield value;
    }
  }

  close(): void {
    this.#forget();
    this.#controller.abort();
  }
}

/** Drops a reply whose body is not wanted. */
export function discard(response: Response): void {
  response.body?.cancel().catch(() => {});
}
