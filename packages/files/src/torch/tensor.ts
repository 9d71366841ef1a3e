/** What the calls in a pickle say of a tensor. Only the functions that are named here mean anything. */

import {
  type DType,
  describe,
  MAX_AXES,
  messageOf,
  type Steps,
  StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import { edited, fromBigEndian, widthOf } from '../edits.js';
import { malformed, quoted } from '../errors.js';
import { isCount, isCounts, type Place, type Search, type Stored } from '../format.js';
import type { Input } from '../input.js';
import { type Type, typeNamed, typeOfStorage } from './dtypes.js';
import { Call, Dict, Name, type Pickled, Reference } from './pickle.js';

/** The bytes that a reference stands for. */
export interface Storage {
  key: string;
  type: Type;
  size: number;
}

/** Where a checkpoint keeps its storages. */
export interface Storages {
  readonly isBigEndian: boolean;
  /** The way to the byte at `offset` of one. It throws unless the file has all of it. */
  searchFor(storage: Storage, offset: number): Search;
}

/** The functions that make a tensor of a storage, with the places of the dtype and the flags among their arguments. */
const BUILDERS: Record<string, { dtype?: number; flags?: number }> = {
  'torch._utils._rebuild_tensor': {},
  'torch._utils._rebuild_tensor_v2': { flags: 6 },
  'torch._utils._rebuild_tensor_v3': { dtype: 6, flags: 7 },
};

/** Those that give their first argument's values. */
const PARAMETER =
  /^(torch\._utils\._rebuild_parameter(_with_state)?|torch\.nn\.parameter\.Parameter)$/;
const ON_A_DEVICE = 'torch._utils._rebuild_device_tensor_from_cpu_tensor';

/** It makes a tensor of a class, or one that has attributes. */
const FROM_TYPE = 'torch._tensor._rebuild_from_type_v2';
const PLAIN_CLASS = /^torch\.(Tensor|nn\.parameter\.Parameter)$/;
const MOST_WRAPPERS = 4;

const KINDS: Record<string, string> = {
  'torch._utils._rebuild_sparse_tensor': 'a sparse tensor; save its to_dense()',
  'torch._utils._rebuild_qtensor': 'a quantised tensor; save its dequantize()',
  'torch._utils._rebuild_meta_tensor_no_storage':
    'a tensor on the meta device, which has no values',
};

const textOf = (value: Pickled | undefined): string => (value instanceof Name ? value.text : '');

/** The storage that a reference describes; `undefined` if it describes none. */
export function storageOf(reference: Pickled): Storage | undefined {
  if (!(reference instanceof Reference && Array.isArray(reference.id))) return undefined;
  // The sixth item is set only for a part of a storage, as PyTorch saved one before version 0.4.
  const [kind, className, key, , count, part = null] = reference.id;
  const type = typeOfStorage(textOf(className));
  if (kind !== 'storage' || !type || typeof key !== 'string' || !isCount(count) || part !== null)
    return undefined;
  return { key, type, size: count * type.dtype.itemsize };
}

/** The error for a value that is neither a tensor nor plain data. `what` names it. */
export function unreadable(what: string, value: Pickled): StridedError {
  const name = value instanceof Call ? (value.name ?? 'the result of another call') : textOf(value);
  const kind = Object.hasOwn(KINDS, name)
    ? KINDS[name]
    : `a Python object that needs ${quoted(name, 120)}, and nothing in a checkpoint is run; save only tensors and plain values`;
  return new StridedError('ERR_DTYPE', `${what} is ${kind}`);
}

/** The call or the reference that has a tensor's values, inside those that only wrap it. */
function unwrapped(value: Pickled, depth = 0): Pickled {
  if (!(value instanceof Call) || depth === MOST_WRAPPERS) return value;
  const { name = '', args } = value;
  if (PARAMETER.test(name) || name === ON_A_DEVICE) return unwrapped(args[0] ?? null, depth + 1);
  if (name !== FROM_TYPE || !Array.isArray(args[2])) return value;
  return PLAIN_CLASS.test(textOf(args[1]))
    ? unwrapped(new Call(args[0], args[2]), depth + 1)
    : args[1];
}

interface Tensor {
  storage: Storage;
  type: Type;
  layout: StridedLayout;
  flags?: Pickled;
}

function tensorOf(what: string, value: Pickled): Tensor {
  const refuse = (cause: string): Error => malformed(what, 'in the pickle', cause);
  const isBuilt = value instanceof Call && Object.hasOwn(BUILDERS, value.name ?? '');
  if (!isBuilt && !(value instanceof Reference)) throw unreadable(what, value);
  const storage = storageOf(isBuilt ? value.args[0] : value);
  if (storage === undefined) throw refuse('it has no storage of a known type');
  const { itemsize } = storage.type.dtype;
  if (!isBuilt)
    return {
      storage,
      type: storage.type,
      layout: StridedLayout.dense([storage.size / itemsize], itemsize),
    };
  const { args } = value;
  const [places, [, offset, shape, strides]] = [BUILDERS[value.name as string], args];
  const type = places.dtype ? typeNamed(textOf(args[places.dtype])) : storage.type;
  if (type === undefined) throw unreadable(what, args[places.dtype as number] ?? null);
  if (!isCount(offset) || !isCounts(shape) || !isCounts(strides))
    throw refuse(
      `its offset, and its shape and strides of up to ${MAX_AXES} axes, must be integers from 0 to 2^53`,
    );
  try {
    const layout = new StridedLayout(
      shape,
      strides,
      type.dtype.itemsize,
      shape.includes(0) ? 0 : offset,
    );
    return { storage, type, layout, flags: places.flags && args[places.flags] };
  } catch (cause) {
    throw refuse(messageOf(cause));
  }
}

/** The bytes of an item whose top bit is flipped. PyTorch saves `conj()` and its negated views as a flag. */
function flippedBytes(what: string, flags: Pickled | undefined, dtype: DType): number[] {
  const [isConjugate, isNegative] = ['conj', 'neg'].map(
    (flag) => flags instanceof Dict && !!flags.get(flag),
  );
  const width = widthOf(dtype);
  if (dtype.kind === 'complex')
    return [
      ...(isNegative ? [width - 1] : []),
      ...(isNegative !== isConjugate ? [2 * width - 1] : []),
    ];
  if (!isNegative) return [];
  if (dtype.kind === 'float' && width > 1) return [width - 1];
  throw new StridedError(
    'ERR_DTYPE',
    `${what} is a negated view of ${dtype}; save its resolve_neg()`,
  );
}

/** The tensor that `value` stands for, or the error that says why it stands for none. */
export function storedTensor(what: string, value: Pickled, storages: Storages): Stored {
  const { storage, type, layout, flags } = tensorOf(what, unwrapped(value));
  const { shape, strides, itemsize, sliceOffsetInBytes: offset } = layout;
  const end = layout.requiredSizeInBytes();
  if (end > storage.size) {
    const cause = `shape ${describe(shape)} with strides ${describe(strides)} would end at byte ${end} of a storage that has ${storage.size}`;
    throw malformed(what, 'in the pickle', cause);
  }
  const [search, flipped] = [
    storages.searchFor(storage, offset),
    flippedBytes(what, flags, type.dtype),
  ];
  const flip = (bytes: Uint8Array): void => {
    for (const first of flipped)
      for (let at = first; at < bytes.length; at += itemsize) bytes[at] ^= 0x80;
  };
  function* find(source: Input): Steps<Place> {
    const asSaved = yield* search.find(source);
    const place = storages.isBigEndian ? fromBigEndian(asSaved, end - offset, type.dtype) : asSaved;
    return flipped.length > 0 ? edited(place, end - offset, flip) : place;
  }
  return {
    info: { ...type, shape },
    layout: new StridedLayout(shape, strides, itemsize),
    place: storages.isBigEndian || flipped.length > 0 ? { ...search, find } : search,
  };
}

/** Whether a call is one by which PyTorch makes a tensor of any kind. */
export function isTensorBuilder({ name = '' }: Call): boolean {
  return /^torch\._(utils|tensor)\._rebuild_/.test(name);
}
