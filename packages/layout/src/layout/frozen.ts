/**
 * Frozen copies of short lists. Freezing costs more than a whole import, and a program sees the same
 * few shapes again and again, so recent copies are shared.
 */

const SLOTS = 128;

/** The list that each copy was made from, because frozen arrays are also slower to compare. */
const originals: (readonly number[] | undefined)[] = [];
const copies: (readonly number[])[] = [];

function isSame(a: readonly number[], b: readonly number[] | undefined): boolean {
  if (a.length !== b?.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** A frozen array equal to `list`, which must never change and must hold no -0. */
export function frozenCopy(list: readonly number[]): readonly number[] {
  let hash = list.length;
  for (let i = 0; i < list.length; i++)
    hash = Math.imul(hash ^ list[i], 0x9e3779b1) ^ (hash >>> 15);
  const slot = (hash >>> 16) % SLOTS;
  if (!isSame(list, originals[slot])) {
    originals[slot] = list;
    copies[slot] = Object.freeze(list.slice());
  }
  return copies[slot];
}
