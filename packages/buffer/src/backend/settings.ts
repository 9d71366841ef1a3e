import type { CopySettings } from './contract.js';

/** The settings for one box, if its scales or biases are not those of the whole. */
export function settingsWithin(
  whole: CopySettings,
  start: readonly number[],
  shape: readonly number[],
): CopySettings | undefined {
  const { conversion } = whole;
  if (conversion === undefined) return undefined;
  const { axis, scale, bias } = conversion;
  const count = Math.max(scale.length, bias.length);
  if (count <= 1 || shape[axis] === count) return undefined;
  const from = Math.min(start[axis], count - 1);
  const cut = (list: typeof scale): typeof scale =>
    list.length === 1 ? list : list.slice(from, from + Math.max(shape[axis], 1));
  return { ...whole, conversion: { ...conversion, scale: cut(scale), bias: cut(bias) } };
}
