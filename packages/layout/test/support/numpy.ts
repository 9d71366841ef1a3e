import { askPython } from './python.mjs';

/** The answers of dtype_oracle.py to questions of the form `[name, ...arguments]`. */
export function askNumPy(questions) {
  return askPython(new URL('dtype_oracle.py', import.meta.url), questions);
}

/** The bytes of a typed array, in hexadecimal. */
export function hexOf(array) {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString('hex');
}
