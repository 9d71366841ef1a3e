/** Limits on what users describe. Each is far above real use, and docs/limits.md lists them. */

/** How deep records nest. It also stops a spec that contains itself. */
export const MAX_RECORD_DEPTH = 32;

/** The fields of a record, counting those of a nested one each time that it is used. */
export const MAX_FIELDS = 2 ** 17;

/** The characters in all those fields' names. */
export const MAX_NAMES_LENGTH = 2 ** 23;

/** The runs of bytes between a record's padding. */
export const MAX_PARTS = 2 ** 18;

/** The characters in a dtype's name, or in an index string. */
export const MAX_TEXT_LENGTH = 2 ** 14;

/** The terms of one index. */
export const MAX_TERMS = 2 ** 10;
