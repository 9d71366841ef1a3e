import type { StreamLike } from '@strided/buffer';
import { bareStreams, streamHandleOf } from '@strided/buffer/internal/memory';
import {
  checkedOptions,
  describe,
  isObject,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { driver, type HeldStream, whenDone } from './driver.js';
import { Event, recordEvent, recordingOf } from './event.js';

const HANDLE_OPTIONS = /* @__PURE__ */ optionNames<{ owner?: object | null }>({ owner: true });

/** What a {@link Stream} is made from. Users cannot make one, and so cannot call the constructor. */
class StreamState {
  constructor(
    readonly held: HeldStream,
    readonly handle: bigint,
    readonly device: number | undefined,
    readonly options: { owner?: object; isShared?: boolean } = {},
  ) {}
}

let streamOver: (state: StreamState) => Stream;

/** A new stream on a device. */
export function createStream(device: number): Stream {
  const held = driver().cudaStreamCreate(device);
  return streamOver(new StreamState(held, driver().cudaStreamHandle(held), device));
}

/** A device's legacy stream. */
export function defaultStreamOf(device: number): Stream {
  return streamOver(
    new StreamState(driver().cudaStreamWrap({ handle: 1n }, device), 1n, device, {
      isShared: true,
    }),
  );
}

/**
 * A queue of work on a GPU. Make one with `device.createStream()`, or wrap another library's with
 * {@link Stream.fromHandle}.
 *
 * ```ts
 * using stream = device.createStream();
 * onDevice.copyFrom(pinned, { stream, blocking: false });
 * await stream.done();
 * ```
 */
export class Stream implements Disposable {
  readonly #state: StreamState;
  #closed = false;

  static {
    streamOver = (state) => new Stream(state);
  }

  private constructor(state: StreamState) {
    if (!(state instanceof StreamState)) {
      const message = 'make a Stream with device.createStream() or Stream.fromHandle()';
      throw new StridedError('ERR_ARGUMENT', message);
    }
    this.#state = state;
  }

  /**
   * Wraps a stream that something else made, and never destroys it. `owner`, or else an object
   * given as `handle`, is kept alive for as long as this stream or memory ordered on it is.
   *
   * @throws `ERR_ARGUMENT` for a value that is no stream or handle. A wrong handle cannot be
   * checked, and can crash the process.
   * @example
   * ```ts
   * const theirs = new Device(0).createStream();
   * console.log(Stream.fromHandle(theirs.handle, { owner: theirs }).handle === theirs.handle); // true
   * ```
   */
  static fromHandle(handle: StreamLike, options?: { owner?: object | null }): Stream {
    const owner =
      checkedOptions(options, HANDLE_OPTIONS).owner ?? (isObject(handle) ? handle : undefined);
    if (owner !== undefined && !isObject(owner)) {
      throw new StridedError('ERR_ARGUMENT', `owner must be an object, got ${describe(owner)}`);
    }
    const value = streamHandleOf(handle);
    const device = isObject(handle) && #state in handle ? handle.#state.device : undefined;
    const held = driver().cudaStreamWrap({ handle: value }, device);
    const stream = new Stream(new StreamState(held, value, device, { owner }));
    if (owner === undefined || bareStreams.has(owner)) bareStreams.add(stream);
    return stream;
  }

  get #open(): StreamState {
    if (this.#closed) throw new StridedError('ERR_CLOSED', 'this stream is closed; create another');
    return this.#state;
  }

  /** The driver's handle; 1 for the legacy stream, and 2 for this thread's. It keeps nothing alive. */
  get handle(): bigint {
    return this.#open.handle;
  }

  /** Whether {@link close} has taken effect. */
  get closed(): boolean {
    return this.#closed;
  }

  /**
   * Makes `event`, or a new one, stand for the work now on this stream, and returns it.
   *
   * @throws `ERR_CLOSED` if the stream or the event is closed.
   * @example
   * ```ts
   * const event = new Device(0).createStream().record();
   * await event.done();
   * console.log(event.isDone); // true
   * ```
   */
  record(event?: Event | null): Event {
    const target = event ?? new Event();
    recordEvent(target, this.#open.held);
    return target;
  }

  /**
   * Makes later work on this stream wait for an event, or for the work now on another stream.
   *
   * @throws `ERR_CLOSED` if either is closed.
   * @example
   * ```ts
   * const device = new Device(0);
   * const [first, second] = [device.createStream(), device.createStream()];
   * const event = first.record();
   * second.wait(event);
   * await second.done();
   * console.log(event.isDone); // true
   * ```
   */
  wait(other: Event | StreamLike): void {
    const { held, device } = this.#open;
    if (other instanceof Event) {
      const recording = recordingOf(other);
      if (recording !== null) driver().cudaEventWait(held, recording);
    } else if (other instanceof Stream) {
      driver().cudaStreamWait(held, other.#open.held);
    } else {
      const handle = streamHandleOf(other);
      if (handle === -1n) return;
      const wrapped = driver().cudaStreamWrap({ handle }, device);
      try {
        driver().cudaStreamWait(held, wrapped);
      } finally {
        driver().cudaStreamClose(wrapped);
      }
    }
  }

  /**
   * Blocks until the work now on the stream has finished.
   *
   * @throws `ERR_CUDA` if that work has failed.
   * @example
   * ```ts
   * const stream = new Device(0).createStream();
   * const event = stream.record();
   * stream.synchronize();
   * console.log(event.isDone); // true
   * ```
   */
  synchronize(): void {
    driver().cudaStreamSynchronize(this.#open.held);
  }

  /**
   * Resolves when the work now on the stream has finished, and leaves the event loop free
   * meanwhile.
   *
   * @throws Rejects with `ERR_CUDA` if that work has failed.
   * @example
   * ```ts
   * const stream = new Device(0).createStream();
   * const event = stream.record();
   * await stream.done();
   * console.log(event.isDone); // true
   * ```
   */
  async done(): Promise<void> {
    const event = driver().cudaEventRecord(this.#open.held, false);
    const done = whenDone(event);
    driver().cudaEventClose(event);
    await done;
  }

  /**
   * The stream protocol of `cuda.core`, which every `stream` option takes.
   *
   * @throws `ERR_CLOSED` once the stream is closed.
   * @example
   * ```ts
   * const stream = new Device(0).createStream();
   * console.log(stream.__cuda_stream__()[1] === stream.handle); // true
   * ```
   */
  __cuda_stream__(): [version: number, handle: bigint] {
    return [0, this.handle];
  }

  /**
   * Lets go of the stream without waiting. Its work still runs, and memory ordered on it keeps it
   * alive. Closing twice, or closing a device's default stream, does nothing. It never throws.
   *
   * @example
   * ```ts
   * const stream = new Device(0).createStream();
   * const done = stream.done();
   * stream.close();
   * console.log(await done); // undefined
   * ```
   */
  close(): void {
    if (this.#state.options.isShared) return;
    this.#closed = true;
    driver().cudaStreamClose(this.#state.held);
  }

  /**
   * Closes the stream at the end of a `using` block. It never throws.
   *
   * @example
   * ```ts
   * using stream = new Device(0).createStream();
   * console.log(typeof stream.handle); // bigint
   * ```
   */
  [Symbol.dispose](): void {
    this.close();
  }

  /**
   * The handle, such as `Stream(0x55d0c8a3b2f0)`. It never throws.
   *
   * @example
   * ```ts
   * console.log(`${new Device(0).createStream()}`.startsWith('Stream(0x')); // true
   * ```
   */
  toString(): string {
    const { handle } = this.#state;
    const name = { 1: 'legacy', 2: 'per-thread' }[Number(handle)] ?? `0x${handle.toString(16)}`;
    return `Stream(${this.#closed ? 'closed' : name})`;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
