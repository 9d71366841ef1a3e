// Generated from crates/python by `npm run generate`. Do not edit.

// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** A primitive, or an array that starts with a tag. Any other object follows the tag `KEPT`. */
export type Encoded = undefined | null | boolean | number | bigint | string | object | Encoded[];
/** An expression that has just been written to the slots, as its values that are not numbers. */
export type Given = { readonly given: unique symbol } | undefined;
export type Text = string;
export type Input = Given;
export type Output = Encoded;
export type Kept = (result: Encoded) => void;

/** Stops a call. Its `onEnd` still runs, once it has really ended. */
export declare function abort(call: number): void;

/** Gives the thread that waits for a callback the expression for its outcome. */
export declare function answer(request: number, outcome: Input): void;

/** Reads an attribute, which may be missing. The slots have an object and then a name. */
export declare function attribute(given: Given): Output;

/** Lets an executor's threads end once its queue is empty. */
export declare function closeExecutor(executor: number): void;

/** Evaluates an expression. */
export declare function evaluate(given: Given): Output;

/** Queues an expression for an executor, or the default one, and gives the number of the call. */
export declare function evaluateAsync(
  expression: Input,
  onEnd: Kept,
  executor?: number | undefined | null,
): number;

/** Evaluates an expression, with containers as their contents, which may fill `room` bytes of heap. */
export declare function evaluateDeep(expression: Input, room: number): Output;

/** Calls an object's `__dlpack__` with the caller's own keywords, and deposits the tensor. */
export declare function exportTensor(objectAndKeywords: Input, versioned: boolean): Output;

/**
 * Three lists of pairs, laid flat: an object and one that it holds; a position in `handles` and its
 * object; an object and the callback that it is.
 */
export declare function findCycles(handles: Array<number>): Output;

/** Has Ctrl-C flush Python's files again, now that JavaScript has stopped listening for it. */
export declare function flushOnCtrlC(): void;

/** The bytes that this thread's objects are known to hold. */
export declare function heldBytes(): number;

/** Deposits a versioned tensor of `size` bytes, which holds `keep_alive`. */
export declare function holdBytes(
  keepAlive: Input,
  address: bigint,
  size: number,
  readonly: boolean,
): Output;

/** A handle on Python's own string for a name; `null` if Python has shut down. */
export declare function intern(name: Text): number | null;

/** Leaves the callbacks that were just found to the mirror. */
export declare function loosenCallbacks(): void;

/** Lets the thread that waits for a callback, or a spare one, run a call that is queued behind others. */
export declare function offer(call: number, request?: number | undefined | null): void;

/** Makes an executor, and gives its number. */
export declare function openExecutor(threads: number): number;

/** The version of all that passes between this addon and its package. */
export declare function protocol(): number;

/** Releases the object now. */
export declare function release(handle: number): void;

/** Releases objects. Stale handles are ignored. */
export declare function releaseAll(handles: Array<number>): void;

/** The executable of the interpreter that some thread has started. */
export declare function running(): string | null;

/** Says whether the thread that waits for a callback should meanwhile go on with its executor's queue. */
export declare function serveQueue(request: number, mustServe: boolean): void;

/** What the executable said about itself. */
export interface Settings {
  executable: string;
  version: string;
  libpython: string;
  utf8Mode: boolean;
  isMainThread: boolean;
}

/** The buffer of this thread's slots. */
export declare function slots(): ArrayBuffer;

/** Starts the interpreter unless it runs, and joins this thread to it. */
export declare function start(settings: Settings, table: bigint): void;

/** The same for a coroutine. The expression gives the function that starts it. */
export declare function startTask(starter: Input, onEnd: Kept): number;

/** Shuts the interpreter down, as the process is about to exit. */
export declare function stop(): void;

/**
 * Deposits an object's versioned tensor, for a consumer on `stream`. Gives `true`, or the stream
 * that matters; `undefined` if the object has no DLPack.
 */
export declare function takeTensor(handle: number, stream?: bigint | undefined | null): Output;

/** Holds those that are left again, and returns whether any has been collected. */
export declare function tightenCallbacks(): boolean;

/** A number that no other caller in the process gets. */
export declare function uniqueNumber(): number;
