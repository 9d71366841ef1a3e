/** The exchange protocols of a Python object, in the forms that JavaScript consumers expect. */

import type { Capsule, DLPackOptions } from '@strided/buffer';
import { backend } from '@strided/buffer/internal/backend';
import { DLPACK_OPTIONS } from '@strided/buffer/internal/exchange';
import { countWatched, makeRoom, protocolStream } from '@strided/buffer/internal/memory';
import { booleanOption, checkedOptions, describe, StridedError } from '@strided/layout/internal';
import { addon, type Encoded, helperCall } from '../addon/addon.js';
import { written } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import { ATTRIBUTE, CALL, DICT, TUPLE } from '../generated/python-tag.js';
import type { Bridge } from '../values/bridge.js';
import type { Reference } from '../values/reference.js';
import type { PyObject } from '../values/types.js';
import { describeMemory, readDescription } from './import.js';

/**
 * What keeps the addresses valid that a proxy's interfaces have shown. Whoever imports such a dict
 * keeps the proxy reachable and nothing more, so these last until it is collected, even if disposed.
 */
const shown = new WeakMap<Reference, Map<bigint, PyObject>>();

const PROTOCOLS = [
  '__dlpack__',
  '__dlpack_device__',
  '__array_interface__',
  '__cuda_array_interface__',
];

/** Whether a proxy shows the attribute of this name in another form than Python's. */
export function isProtocol(name: string): boolean {
  return PROTOCOLS.includes(name);
}

/** The member of that name, which is a protocol's, if the object has it. */
export function protocolMember(bridge: Bridge, reference: Reference, name: string): unknown {
  switch (name) {
    case '__dlpack__':
      return has(bridge, reference, name)
        ? (options?: DLPackOptions) => exportCapsule(bridge, reference, options)
        : undefined;
    case '__dlpack_device__':
      return has(bridge, reference, name)
        ? () => bridge.evaluateDeep([CALL, [ATTRIBUTE, reference.expression, name], null])
        : undefined;
    case '__array_interface__':
      return interfaceOf(bridge, reference, 'array');
    default:
      return interfaceOf(bridge, reference, 'cuda');
  }
}

function has(bridge: Bridge, reference: Reference, name: string): boolean {
  return bridge.evaluate(helperCall(helpers.HASATTR, reference.expression, name));
}

function pair(name: string, value: unknown): Encoded {
  if (Array.isArray(value) && value.length === 2 && value.every(Number.isSafeInteger)) {
    return [TUPLE, ...value];
  }
  throw new StridedError('ERR_ARGUMENT', `${name} must be two integers, got ${describe(value)}`);
}

function exportCapsule(bridge: Bridge, reference: Reference, options?: DLPackOptions): Capsule {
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
  bridge.decode(addon.exportTensor(written([TUPLE, reference.expression, keywords]), versioned));
  return backend().exchange.capsuleFromDeposited() as Capsule;
}

function interfaceOf(
  bridge: Bridge,
  reference: Reference,
  protocol: 'cuda' | 'array',
): object | undefined {
  const description = describeMemory(bridge, reference, protocol);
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
