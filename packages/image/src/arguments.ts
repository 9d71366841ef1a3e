/** Checks of the values in options. */

import { describe, StridedError } from '@strided/layout/internal';

/** The most pixels along a side. A side's weights take up to 40 bytes a pixel. */
export const LONGEST_SIDE = 2 ** 20;

/** The most pixels in one picture of a result. */
const MOST_PIXELS = 2 ** 28;

/** A height and a width. */
export type Pair = [height: number, width: number];

/** Throws `ERR_ARGUMENT`. */
export function refuse(name: string, wanted: string, value: unknown): never {
  throw new StridedError('ERR_ARGUMENT', `${name} must be ${wanted}, got ${describe(value)}`);
}

/** `value`, if it is one of `choices`. */
export function choiceOf<const T extends string>(
  name: string,
  value: unknown,
  choices: readonly T[],
): T {
  if (choices.includes(value as T)) return value as T;
  return refuse(name, choices.map((choice) => `'${choice}'`).join(' or '), value);
}

/** Whether `value` is an integer from `least` to `most`. */
export function isWithin(value: unknown, least: number, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}

/** The pixels along one side. */
export function lengthOf(name: string, value: unknown): number {
  if (isWithin(value, 1, LONGEST_SIDE)) return value;
  return refuse(name, `an integer from 1 to ${LONGEST_SIDE}`, value);
}

/** The entries of an array or a typed array, if there are 1 to 4. */
export function shortListOf(value: unknown): unknown[] | undefined {
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  const length = isList ? (value as unknown[]).length : 0;
  return isWithin(length, 1, 4) ? Array.from(value as unknown[]) : undefined;
}

/** A height and a width. */
export function pairOf(name: string, value: unknown): Pair {
  const list = shortListOf(value);
  if (list?.length === 2 && list.every((side) => isWithin(side, 1, LONGEST_SIDE)))
    return list as Pair;
  return refuse(name, `[height, width], each an integer from 1 to ${LONGEST_SIDE}`, value);
}

/** Refuses a picture to be made that is past the limits. */
export function checkResultSize([height, width]: Pair): void {
  if (height * width <= MOST_PIXELS) return;
  throw new StridedError(
    'ERR_ARGUMENT',
    `a result of ${height} by ${width} pixels is past the limit of ${MOST_PIXELS} in one picture`,
  );
}
