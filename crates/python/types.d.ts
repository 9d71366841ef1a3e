// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** A primitive, or an array that starts with a tag. */
export type Encoded =
  undefined | null | boolean | number | bigint | string | ArrayBuffer | Encoded[];
export type Text = string;
export type Input = Encoded;
export type Output = Encoded;
