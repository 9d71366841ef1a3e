// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** A primitive, or an array that starts with a tag. Any other object follows the tag `KEPT`. */
export type Encoded = undefined | null | boolean | number | bigint | string | object | Encoded[];
/** An expression that has just been written to the slots, as its values that are not numbers. */
export type Given = { readonly given: unique symbol } | undefined;
export type Text = string;
export type Input = Given;
export type Output = Encoded;
export type Kept = (result: Encoded) => void;
