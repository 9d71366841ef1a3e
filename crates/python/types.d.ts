// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** A primitive, or an array that starts with a tag. Any other object follows the tag `KEPT`. */
export type Encoded = undefined | null | boolean | number | bigint | string | object | Encoded[];
export type Text = string;
export type Input = Encoded;
export type Output = Encoded;
export type Kept = (result: Encoded) => void;
