/** Checks of the arguments that the other packages share. */

import { checkedUint64 } from './checks.js';
import { describe } from './describe.js';
import { StridedError } from './errors.js';

/** Whether `value` can have properties of its own. */
export function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'object' ? value !== null : typeof value === 'function';
}

/** An option that is `true`, `false` or left out. */
export function booleanOption(name: string, value: unknown): boolean | undefined {
  if (value === undefined || typeof value === 'boolean') return value;
  if (value === null) return undefined;
  const message = `${name} must be true, false or left out, got ${describe(value)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** A number of bytes. */
export function sizeArgument(size: unknown): number {
  if (Number.isSafeInteger(size) && (size as number) >= 0) return (size as number) + 0;
  const isHuge = Number.isInteger(size) && (size as number) > 0;
  throw new StridedError(
    isHuge ? 'ERR_OVERFLOW' : 'ERR_ARGUMENT',
    `a size must be a whole number of bytes from 0 to 2^53 - 1, got ${describe(size)}`,
  );
}

/** A 64-bit address. */
export function addressArgument(address: unknown): bigint {
  return checkedUint64(address, 'an address');
}
