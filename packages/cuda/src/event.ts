import {
  booleanOption,
  checkedOptions,
  describe,
  isObject,
  markClass,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { driver, type HeldEvent, type HeldStream, whenDone } from './driver.js';

const EVENT_OPTIONS = /* @__PURE__ */ optionNames<EventOptions>({ timing: true });

/** How to make an {@link Event}. */
export interface EventOptions {
  /** `false` makes the event cheaper, and unfit for {@link Event.elapsedSince}. */
  timing?: boolean;
}

/** Makes `event` stand for the work now on `stream`. */
export let recordEvent: (event: Event, stream: HeldStream) => void;

/** What an open event last recorded; `null` if nothing. Throws for anything else. */
export let recordingOf: (event: Event) => HeldEvent | null;

/**
 * A point in a stream, set by `stream.record()`. Until then it stands for no work, and so is done.
 *
 * ```ts
 * using start = stream.record();
 * destination.copyFrom(source, { stream });
 * using end = stream.record();
 * console.log(end.elapsedSince(start), 'ms');
 * ```
 */
export class Event implements Disposable {
  readonly #timing: boolean;
  /** Each recording is a native event of its own, so recording again cannot change a pending wait. */
  #recording: HeldEvent | null = null;
  #closed = false;

  static {
    markClass(Event, 'Event');
    recordingOf = (event) => {
      if (!(isObject(event) && #recording in event)) {
        throw new StridedError('ERR_ARGUMENT', `expected an Event, got ${describe(event)}`);
      }
      if (event.#closed)
        throw new StridedError('ERR_CLOSED', 'this event is closed; create another');
      return event.#recording;
    };
    recordEvent = (event, stream) => {
      const previous = recordingOf(event);
      event.#recording = driver().cudaEventRecord(stream, event.#timing);
      if (previous !== null) driver().cudaEventClose(previous);
    };
  }

  /** Makes an event that can be recorded on a stream of any device. */
  constructor(options?: EventOptions) {
    this.#timing = booleanOption('timing', checkedOptions(options, EVENT_OPTIONS).timing) ?? true;
    driver().cudaDeviceCount();
  }

  /** Whether the recorded work has finished. */
  get isDone(): boolean {
    const recording = recordingOf(this);
    return recording === null || driver().cudaEventIsDone(recording);
  }

  /** Whether {@link close} has been called. */
  get closed(): boolean {
    return this.#closed;
  }

  /**
   * Blocks until the recorded work has finished.
   *
   * @throws `ERR_CUDA` if that work has failed.
   * @example
   * ```ts
   * const event = new Device(0).createStream().record();
   * event.synchronize();
   * console.log(event.isDone); // true
   * ```
   */
  synchronize(): void {
    const recording = recordingOf(this);
    if (recording !== null) driver().cudaEventSynchronize(recording);
  }

  /**
   * Resolves when the recorded work has finished, and leaves the event loop free meanwhile.
   *
   * @throws Rejects with `ERR_CUDA` if that work has failed.
   * @example
   * ```ts
   * const event = new Device(0).createStream().record();
   * await event.done();
   * console.log(event.isDone); // true
   * ```
   */
  async done(): Promise<void> {
    const recording = recordingOf(this);
    if (recording !== null) await whenDone(recording);
  }

  /**
   * The milliseconds on the device from `start` to this event. It blocks until both are done.
   *
   * @throws `ERR_ARGUMENT` unless both were recorded on one device, without `timing: false`.
   * @example
   * ```ts
   * const stream = new Device(0).createStream();
   * const [start, end] = [stream.record(), stream.record()];
   * console.log(end.elapsedSince(start) >= 0); // true
   * ```
   */
  elapsedSince(start: Event): number {
    const [from, to] = [recordingOf(start), recordingOf(this)];
    if (from === null || to === null) {
      const message =
        'cannot time an event that was never recorded; call stream.record(event) first';
      throw new StridedError('ERR_ARGUMENT', message);
    }
    return driver().cudaEventElapsed(to, from);
  }

  /**
   * Lets go of the event. Streams and promises that already wait for it still do. It never throws.
   *
   * @example
   * ```ts
   * const event = new Device(0).createStream().record();
   * const done = event.done();
   * event.close();
   * console.log(await done); // undefined
   * ```
   */
  close(): void {
    if (this.#recording !== null) driver().cudaEventClose(this.#recording);
    this.#recording = null;
    this.#closed = true;
  }

  /**
   * Closes the event at the end of a `using` block. It never throws.
   *
   * @example
   * ```ts
   * using event = new Device(0).createEvent();
   * console.log(event.isDone); // true
   * ```
   */
  [Symbol.dispose](): void {
    this.close();
  }
}
