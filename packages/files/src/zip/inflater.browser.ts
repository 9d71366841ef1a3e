import { Inflate } from 'fflate/browser';
import type { Inflater } from './inflater.js';

/** Browsers inflate only asynchronously. */
export function newInflater(_size: number, take: (bytes: Uint8Array) => void): Inflater {
  const inflate = new Inflate(take);
  return { push: (bytes) => inflate.push(bytes), close() {} };
}
