import type * as Functions from '../generated/addon.js';
import type { Encoded } from '../generated/addon.js';
import { CALL, HELPER } from '../generated/python-tag.js';

export type { Encoded, Given as Written, Settings } from '../generated/addon.js';

/** The exports of `crates/python`. */
export type Addon = typeof Functions;

/** The addon. No proxy exists before it is connected. */
export let addon: Addon;

/** Numbers shared with the addon, which `slots.ts` writes. */
export let slots: Float64Array;

/** Makes a started addon the one that proxies use. */
export function connect(started: Addon): void {
  addon = started;
  slots = new Float64Array(started.slots());
}

/** The expression for one of `generated/python-helper.ts`. */
export function helper(number: number): Encoded {
  return [HELPER, number];
}

/** The expression that calls a helper on other expressions. */
export function helperCall(number: number, ...operands: Encoded[]): Encoded {
  return [CALL, helper(number), null, ...operands];
}
