import { late } from '../libraries.js';

/** Node's zlib, as a stream that works synchronously. */
export const zlib = () => late().minizlib();
