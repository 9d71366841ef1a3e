import { type ErrorCode, StridedError } from '@strided/layout/internal';
import { type Addon, native } from '@strided/native';

/** The slots of one operand in the scratch buffer; `crates/napi/src/scratch.rs` has the format. */
export const OPERAND_SLOTS = 4 + 2 * 64;

/** The first slot after the two operands. */
export const EXTRAS = 2 * OPERAND_SLOTS;

/**
 * Numbers shared with the addon, once {@link addon} has returned. No user code may run between
 * writing them and the native call, or between the call and reading them.
 */
export let scratch: Float64Array;

let loaded: Addon | undefined;
let failure: Error | undefined;

/** Whether the addon can be used. The first call loads it. */
export function hasAddon(): boolean {
  if (loaded === undefined && failure === undefined) {
    try {
      const candidate = native();
      const makeError = (code: ErrorCode, message: string): Error =>
        new StridedError(code, message);
      scratch = new Float64Array(candidate.initialize(makeError));
      loaded = candidate;
    } catch (error) {
      failure = error as Error;
    }
  }
  return loaded !== undefined;
}

/** The addon, set up to throw `StridedError`s. */
export function addon(): Addon {
  if (loaded !== undefined || hasAddon()) return loaded as Addon;
  throw new StridedError('ERR_UNAVAILABLE', (failure as Error).message, { cause: failure });
}
