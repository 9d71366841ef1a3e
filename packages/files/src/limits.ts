/** Limits on what a file describes. docs/limits.md lists them. */

/** The tensors in a file, an archive or an index. */
export const MOST_TENSORS = 2 ** 20;

/** A .npy header. It has room for the largest record. */
export const LONGEST_NPY_HEADER = 2 ** 24;

/** A safetensors header or index, as the format itself limits it, and a zip archive's directory. */
export const LONGEST_DIRECTORY = 100_000_000;

/** Brackets within brackets, in any header. */
export const DEEPEST_NESTING = 80;
