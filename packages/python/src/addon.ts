import type * as Functions from './generated/addon.js';
import type { Encoded } from './generated/addon.js';
import { ATTRIBUTE, CALL } from './generated/python-tag.js';

export type { Encoded, Settings } from './generated/addon.js';

/** The exports of `crates/python`. */
export type Addon = typeof Functions;

/** The addon. No proxy exists before it is connected. */
export let addon: Addon;

/** Numbers shared with the addon, which `slots.ts` writes. */
export let slots: Float64Array;

/** The module that `crates/python/python/` defines. */
let helpers: Encoded;

/** Makes a started addon the one that proxies use. */
export function connect(started: Addon, helperModule: Encoded): void {
  addon = started;
  slots = new Float64Array(started.slots());
  helpers = helperModule;
}

/** The expression for a member of the helper module. */
export function helper(name: string): Encoded {
  return [ATTRIBUTE, helpers, name];
}

/** The expression that calls a helper on other expressions. */
export function helperCall(name: string, ...operands: Encoded[]): Encoded {
  return [CALL, helper(name), null, ...operands];
}
