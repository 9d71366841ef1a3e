/** The exchange protocols of a Python object, in the forms that JavaScript consumers expect. */

import type { Capsule, DLPackOptions } from '@strided/buffer';
import { backend } from '@strided/buffer/internal/backend';
import { DLPACK_OPTIONS } from '@strided/buffer/internal/exchange';
import { countWatched, makeRoom, protocolStream } from '@strided/buffer/internal/memory';
import { booleanOption, checkedOptions, describe, StridedError } from '@strided/layout/internal';
import { addon, type Encoded, helperCall } from './addon.js';
import { decode, evaluate, evaluateDeep } from './decode.js';
import * as helpers from './generated/python-helper.js';
import { ATTRIBUTE, CALL, DICT, TUPLE } from './generated/python-tag.js';
import { describeMemory, readDescription } from './import.js';
import type { Reference } from './reference.js';
import { written } from './slots.js';
import type { PyObject } from './types.js';

/**
 * What keeps the addresses valid that a proxy's interfaces have shown. Whoever imports such a dict
 * keeps the proxy reachable and nothing more, so these last until it is collected, even if disposed.
 */
const shown = new WeakMap<Reference, Map<bigint, PyObject>>();

/** The member of that name, if it is a protocol's and the object has it. */
export function protocolMember(reference: Reference, name: string): unknown {
  switch (name) {
    case '__dlpack__':
      return has(reference, name)
        ? (options?: DLPackOptions) => exportCapsule(reference, options)
        : undefined;
    case '__dlpack_device__':
      return has(reference, name)
        ? () => evaluateDeep([CALL, [ATTRIBUTE, reference.expression, name], null])
        : undefined;
    case '__array_interface__':
      return interfaceOf(reference, 'array');
    case '__cuda_array_interface__':
      return interfaceOf(reference, 'cuda');
    default:
      return undefined;
  }
}

function has(reference: Reference, name: string): boolean {
  return evaluate(helperCall(helpers.HASATTR, reference.expression, name));
}

function pair(name: string, value: unknown): Encoded {
  if (Array.isArray(value) && value.length === 2 && value.every(Number.isSafeInteger)) {
    return [TUPLE, ...value];
  }
  throw new StridedError('ERR_ARGUMENT', `${name} must be two integers, got ${describe(value)}`);
}

function exportCapsule(reference: Reference, options?: DLPackOptions): Capsule {
  const {
    stream,
    maxVersion,
    dlDevice,
    copy: copyOption,
  } = checkedOptions(options, DLPACK_OPTIONS);
  const keywords: Encoded[] = [DICT, 'stream', protocolStream(stream)?.handle];
  const copy = booleanOption('copy', copyOption);
  if (maxVersion) keywords.push('max_version', pair('maxVersion', maxVersion));
  if (dlDevice) keywords.push('dl_device', pair('dlDevice', dlDevice));
  if (copy !== undefined) keywords.push('copy', copy);
  const versioned = (maxVersion?.[0] ?? 0) >= 1;
  makeRoom();
  countWatched(true);
  decode(addon.exportTensor(written([TUPLE, reference.expression, keywords]), versioned));
  return backend().exchange.capsuleFromDeposited() as Capsule;
}

function interfaceOf(reference: Reference, protocol: 'cuda' | 'array'): object | undefined {
  const description = describeMemory(reference, protocol);
  if (description === undefined) return undefined;
  const [, dict, keepAlive, , bounds] = description;
  // The dict's address will hide the buffer, so nobody could check this later.
  if (bounds !== null) readDescription(description);
  const keptAlive = shown.get(reference) ?? new Map<bigint, PyObject>();
  const [address] = dict.data as [bigint];
  if (keptAlive.has(address)) keepAlive[Symbol.dispose]();
  else shown.set(reference, keptAlive.set(address, keepAlive));
  return dict;
}
