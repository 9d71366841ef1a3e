import type { DLPackProducer } from '@strided/buffer';

/** Whatever Python gives back: a primitive or a {@link PyObject}. Only Python knows which. */
// biome-ignore lint/suspicious/noExplicitAny: Python's types are not known at compile time.
export type PyValue = any;

/**
 * A proxy of a Python object. Reading, writing, calling and iterating it do so in Python. It holds a
 * reference until it is disposed or collected. It is a DLPack producer only if the object is.
 */
export interface PyObject extends Disposable, Iterable<PyValue>, DLPackProducer {
  (...args: unknown[]): PyValue;
  new (...args: unknown[]): PyValue;
  [attribute: string]: PyValue;
}

/** A function that Python may call. */
export type Callback = (...args: PyValue[]) => unknown;

/** What can stop an asynchronous call. */
export interface AbortOptions {
  /** On abort the call rejects at once with the signal's reason, and its Python work is stopped. */
  signal?: AbortSignal;
}
