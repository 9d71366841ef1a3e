// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** A primitive, or an array that starts with a tag. Any other object follows the tag `KEPT`. */
export type Encoded = undefined | null | boolean | number | bigint | string | object | Encoded[];
export type Text = string;
export type Input = Encoded;
export type Output = Encoded;
export type Kept = (result: Encoded) => void;

/** Evaluates the expression in the slots. `given` has its values that are not numbers. */
export declare function evaluate(given: Encoded[] | undefined): Output;

/** The same for an object and a name: reads that attribute, which may be missing. */
export declare function attribute(given: Encoded[] | undefined): Output;

/** Releases the object now. */
export declare function release(handle: number): void;

/**
 * Deposits an object's versioned tensor, for a consumer on `stream`. Gives `true`, or the stream
 * that matters; `undefined` if the object has no DLPack.
 */
export declare function takeTensor(handle: number, stream?: bigint): Output;
