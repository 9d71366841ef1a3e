/** Loads the addon. */

import { type ErrorCode, StridedError } from '@strided/layout/internal';
import { type Addon, native } from '@strided/native';
import { PROTOCOL } from './generated/protocol.js';
import { checkProtocol } from './protocol.js';

/** The addon, once {@link connect} has returned. */
export let addon: Addon;

/**
 * Numbers shared with the addon. No user code may run between writing them and the native call, or
 * between the call and reading them.
 */
export let scratch: Float64Array;

/** Loads the addon, and sets it up to throw `StridedError`s. */
export function connect(): void {
  const loaded = native();
  checkProtocol('@strided/buffer', PROTOCOL, loaded);
  const makeError = (code: string, message: string): Error =>
    new StridedError(code as ErrorCode, message);
  scratch = new Float64Array(loaded.initialize(makeError));
  addon = loaded;
}

/** The outcome of the addon's asynchronous work, which gives its error as a value. */
export async function settled(outcome: Promise<Error | null>): Promise<void> {
  const error = await outcome;
  if (error !== null) throw error;
}
