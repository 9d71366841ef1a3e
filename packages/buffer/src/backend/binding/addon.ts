/** Loads the addon. */

import { type ErrorCode, StridedError } from '@strided/layout/internal';
import { type Addon, native } from '@strided/native';
import { PROTOCOL } from './generated/protocol.js';

/** The addon, once {@link connect} has returned. */
export let addon: Addon;

/**
 * Numbers shared with the addon. No user code may run between writing them and the native call, or
 * between the call and reading them.
 */
export let scratch: Float64Array;

/** Throws unless an addon speaks the version that its package was built for. */
export function checkProtocol(
  packageName: string,
  expected: number,
  loaded: { protocol?(): number },
): void {
  // The first version could not be asked.
  const found = loaded.protocol?.() ?? 1;
  if (found === expected) return;
  throw new StridedError(
    'ERR_UNAVAILABLE',
    `${packageName} speaks protocol version ${expected}, but its addon speaks version ${found}; ` +
      'install all Strided packages from one release',
  );
}

/** Loads the addon, and sets it up to throw `StridedError`s. */
export function connect(): void {
  const loaded = native();
  checkProtocol('@strided/buffer', PROTOCOL, loaded);
  const makeError = (code: string, message: string): Error =>
    new StridedError(code as ErrorCode, message);
  scratch = new Float64Array(loaded.initialize(PROTOCOL, makeError));
  addon = loaded;
}

/** The outcome of the addon's asynchronous work, which gives its error as a value. */
export async function settled(outcome: Promise<Error | null>): Promise<void> {
  const error = await outcome;
  if (error !== null) throw error;
}
