// The TypeScript forms of this crate's own argument types. napi-rs declares the functions.

/** Any JavaScript value. */
type AnyValue = unknown;
/** An address, or a stream's handle. */
type Address = bigint;
/** One counted reference to an allocation. */
type Handle = number;

declare const held: unique symbol;
type HeldStream = { readonly [held]: 'stream' };
type HeldEvent = { readonly [held]: 'event' };
type Outcome = { readonly [held]: 'outcome' };
type HeldCode = { readonly [held]: 'code' };
type HeldKernel = { readonly [held]: 'kernel' };
