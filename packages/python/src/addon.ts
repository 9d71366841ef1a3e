import { ATTRIBUTE, CALL, type Wire } from './wire.js';

/** What the addon needs to start an interpreter. */
export interface Settings {
  executable: string;
  version: string;
  libpython: string;
  utf8Mode: boolean;
  isMainThread: boolean;
}

/** The exports of `crates/python/src/lib.rs`, which documents them. */
export interface Addon {
  running(): string | null;
  start(settings: Settings, table: bigint): Wire;
  stop(): void;
  evaluate(expression: Wire, deep: boolean): Wire;
  evaluateAsync(expression: Wire): Promise<Wire>;
  attribute(owner: Wire, name: string): Wire;
  track(handle: number, holder: object, extraBytes: number): void;
  release(handle: number): void;
  sweep(): void;
  endLoan(loan: bigint): void;
  takeTensor(handle: number, stream?: bigint): Wire;
  exportTensor(object: Wire, keywords: Wire, versioned: boolean): Wire;
  holdBytes(holder: Wire, address: bigint, size: number, readonly: boolean): Wire;
}

/** The addon. No proxy exists before it is connected. */
export let addon: Addon;

/** The module that `crates/python/python/` defines. */
let helpers: Wire;

/** Makes a started addon the one that proxies use. */
export function connect(started: Addon, helperModule: Wire): void {
  addon = started;
  helpers = helperModule;
}

/** The expression for a member of the helper module. */
export function helper(name: string): Wire {
  return [ATTRIBUTE, helpers, name];
}

/** The expression that calls a helper on other expressions. */
export function helperCall(name: string, ...operands: Wire[]): Wire {
  return [CALL, helper(name), null, ...operands];
}
