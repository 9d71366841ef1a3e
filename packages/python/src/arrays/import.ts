/** Views of Python's memory: by DLPack, and failing that an array interface or the buffer protocol. */

import type { StreamLike } from '@strided/buffer';
import { importDeposited } from '@strided/buffer/internal/exchange';
import { closeOnError, shareStream, streamHandleOf } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import { readInterface } from '@strided/cai';
import { type DType, dtype as dtypeOf, StridedError } from '@strided/layout';
import { addon, type Encoded, helperCall } from '../addon/addon.js';
import { written } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import type { Bridge } from '../values/bridge.js';
import { isFailure } from '../values/decode.js';
import { NO_HANDLE, type Reference, referenceOf } from '../values/reference.js';
import type { PyObject } from '../values/types.js';

/** A protocol to import by, or the first that the object speaks. */
export type Protocol = 'any' | 'dlpack' | 'cuda' | 'array';
type MaybeStream = StreamLike | null | undefined;

const WANTED: Record<Protocol, string> = {
  any: '__dlpack__, array interface, buffer or __array__',
  dlpack: '__dlpack__',
  cuda: '__cuda_array_interface__',
  array: '__array_interface__',
};

/** How NumPy says that DLPack cannot carry an array; before 1.25 it raised TypeError. */
const CANNOT_CARRY: readonly Encoded[] = ['BufferError', 'TypeError'];

/** What a proxy's `regionHook` does. */
export function importRegion(
  bridge: Bridge,
  reference: Reference,
  protocol: Protocol,
  stream?: MaybeStream,
): Region {
  // Checked before anything is taken.
  const consumer = stream === undefined || stream === null ? undefined : streamHandleOf(stream);
  if (reference.handle === NO_HANDLE || protocol === 'cuda' || protocol === 'array') {
    return importDescribed(bridge, reference, protocol, stream);
  }
  const { handle } = reference;
  const taken =
    consumer === undefined ? addon.takeTensor(handle) : addon.takeTensor(handle, consumer);
  if (taken === true) return importDeposited();
  if (taken === undefined) return importDescribed(bridge, reference, protocol, stream);
  if (!isFailure(taken)) return importOnStream(taken as Encoded[], stream);
  const error = bridge.errorOf(taken);
  if (!CANNOT_CARRY.includes(taken[2])) throw error;
  return importDescribed(bridge, reference, protocol, stream, error);
}

function importOnStream([, producer]: Encoded[], stream: MaybeStream): Region {
  if (producer === null) return importDeposited(stream);
  return ordered(importDeposited(), producer as bigint, stream);
}

/** Orders a region between its producer's stream and its consumer's, or else closes it. */
function ordered(region: Region, producer: bigint | null, consumer: MaybeStream): Region {
  closeOnError(region.storage, () => shareStream(region.storage, producer, consumer));
  return region;
}

/** The answer of `describe_memory` in `_strided/memory.py`. */
export type Description = [
  protocol: 'cuda' | 'array',
  dict: Record<string, unknown>,
  keepAlive: PyObject,
  dtypeName: string | null,
  bounds: [address: number | bigint, length: number] | null,
];

/** Reads an object's interface, with its address and stream as `bigint`s. */
export function describeMemory(
  bridge: Bridge,
  reference: Reference,
  protocol: Protocol,
): Description | undefined {
  const expression = helperCall(helpers.DESCRIBE_MEMORY, reference.expression, protocol);
  const description: Description | undefined = bridge.evaluateDeep(expression);
  if (description === undefined) return undefined;
  const dict = description[1];
  const widened = (value: unknown): unknown =>
    Number.isInteger(value) ? BigInt(value as number) : value;
  // Old Numba gave None as the address of an empty array.
  if (Array.isArray(dict.data)) dict.data[0] = widened(dict.data[0] ?? 0);
  if ('stream' in dict) dict.stream = widened(dict.stream);
  return description;
}

/** Checks an interface, and that it lies within the buffer that it names, if any. */
export function readDescription([, dict, , , bounds]: Description): ReturnType<
  typeof readInterface
> & { start: bigint } {
  const read = readInterface(dict);
  const start =
    read.size === 0 ? 0n : (read.address ?? 0n) - BigInt(read.layout.sliceOffsetInBytes);
  if (bounds !== null && read.size > 0) {
    const from = Number(start - BigInt(bounds[0]));
    if (from < 0 || from + read.size > bounds[1]) {
      throw new StridedError(
        'ERR_BOUNDS',
        `an array interface addresses bytes ${from} to ${from + read.size} of a buffer of ` +
          `${bounds[1]}; correct its shape, strides or offset`,
      );
    }
  }
  return { ...read, start };
}

function importDescribed(
  bridge: Bridge,
  reference: Reference,
  protocol: Protocol,
  stream: MaybeStream,
  dlpackError?: unknown,
): Region {
  const description = describeMemory(bridge, reference, protocol);
  if (description === undefined) throw dlpackError ?? unviewable(bridge, reference, protocol);
  const [used, , keepAlive, dtypeName] = description;
  try {
    const { start, size, layout, dtype, readonly, stream: producer } = readDescription(description);
    bridge.decode(
      addon.holdBytes(written(referenceOf(keepAlive)?.expression), start, size, readonly),
    );
    const isCuda = used === 'cuda';
    const { storage } = importDeposited(undefined, isCuda);
    const region = { storage, layout, dtype: trueDType(dtypeName, dtype), readonly };
    return isCuda ? ordered(region, producer, stream) : region;
  } finally {
    keepAlive[Symbol.dispose]();
  }
}

/** The types of ml_dtypes that pad a few bits to a byte have no name here, and stay opaque. */
function trueDType(name: string | null, opaque: DType): DType {
  if (name === null) return opaque;
  try {
    const named = dtypeOf(name);
    return named.itemsize === opaque.itemsize ? named : opaque;
  } catch {
    return opaque;
  }
}

function unviewable(bridge: Bridge, reference: Reference, protocol: Protocol): StridedError {
  const type: string = bridge.evaluate(helperCall(helpers.TYPE_NAME, reference.expression));
  return new StridedError(
    'ERR_PROTOCOL',
    `cannot view a Python ${type}, which has no ${WANTED[protocol]}; make it an array first, as ` +
      'with numpy.asarray()',
  );
}
