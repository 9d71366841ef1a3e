// Generated from crates/python by `npm run generate`. Do not edit.

// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** A primitive, or an array that starts with a tag. */
export type Encoded =
  undefined | null | boolean | number | bigint | string | Uint8Array | Encoded[];
export type Input = Encoded;
export type Output = Encoded;

/** Reads an attribute, which may be missing. */
export declare function attribute(owner: Input, name: string): Output;

/** Ends a loan that never reached an expression. */
export declare function endLoan(loan: bigint): void;

/** Evaluates an expression. With `deep`, containers come back as their contents. */
export declare function evaluate(expression: Input, deep: boolean): Output;

/** Evaluates an expression on the dedicated thread, after those queued before it. */
export declare function evaluateAsync(expression: Input): Promise<Output>;

/** Calls an object's `__dlpack__` with the caller's own keywords, and takes the managed tensor. */
export declare function exportTensor(object: Input, keywords: Input, versioned: boolean): Output;

/** Makes a versioned managed tensor of `size` bytes, which keeps `keep_alive` alive. */
export declare function holdBytes(
  keepAlive: Input,
  address: bigint,
  size: number,
  readonly: boolean,
): Output;

/** The version of all that passes between this addon and its package. */
export declare function protocol(): number;

/** Releases the object now. */
export declare function release(handle: number): void;

/** The executable of the interpreter that some thread has started. */
export declare function running(): string | null;

/** What the executable said about itself. */
export interface Settings {
  executable: string;
  version: string;
  libpython: string;
  utf8Mode: boolean;
  isMainThread: boolean;
}

/** Starts the interpreter unless it runs, joins this thread to it, and returns the helper module. */
export declare function start(settings: Settings, table: bigint): Output;

/** Shuts the interpreter down, as the process is about to exit. */
export declare function stop(): void;

/** Releases every object whose proxy has been collected. */
export declare function sweep(): void;

/** A versioned managed tensor from an object, for a consumer on `stream`. */
export declare function takeTensor(handle: number, stream?: bigint | undefined | null): Output;

/**
 * Releases the object once `proxy` is collected. Releasing it may free `extra_bytes` that the
 * object does not own up to.
 */
export declare function track(handle: number, proxy: object, extraBytes: number): void;
