/** What a pickle's values are, apart from tensors: plain data, or containers of other values. */

import type { Attribute } from '../types.js';
import { typeNamed } from './dtypes.js';
import { Call, Dict, Name, type Pickled } from './pickle.js';

const isPair = (item: Pickled): item is [Pickled, Pickled] =>
  Array.isArray(item) && item.length === 2;

const dicts = /* @__PURE__ */ new WeakMap<Pickled[], Dict | undefined>();

/** Python 2 passed an `OrderedDict` its items. One list may be passed any number of times. */
function dictOfPairs(pairs: Pickled[]): Dict | undefined {
  if (!dicts.has(pairs)) dicts.set(pairs, pairs.every(isPair) ? new Dict(pairs) : undefined);
  return dicts.get(pairs);
}

/** The dict or the list that a value is; `undefined` if it is neither. */
export function containerOf(value: Pickled): Dict | Pickled[] | undefined {
  if (Array.isArray(value) || value instanceof Dict) return value;
  if (!(value instanceof Call)) return undefined;
  const [first] = value.args;
  switch (value.name) {
    case 'collections.OrderedDict':
      if (first !== undefined) return Array.isArray(first) ? dictOfPairs(first) : undefined;
      value.entries ??= new Dict();
      return value.entries;
    case 'collections.Counter':
      return first instanceof Dict ? first : undefined;
    case 'torch.Size':
    case 'builtins.set':
    case 'builtins.frozenset':
      return Array.isArray(first) ? first : undefined;
    default:
      return undefined;
  }
}

/** Protocol 2 has no bytes, so Python writes them as text in Latin-1. */
function bytesOf(value: Pickled | undefined): Uint8Array | undefined {
  if (value === undefined || ArrayBuffer.isView(value)) return value ?? new Uint8Array(0);
  const text = value instanceof Call && value.name === '_codecs.encode' && value.args[0];
  if (typeof text !== 'string') return undefined;
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

/** A value that is no container as an attribute; `undefined` if it is not plain data. */
export function attributeOf(value: Pickled): Attribute | undefined {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (value instanceof Name) return typeNamed(value.text) && value.text;
  if (!(value instanceof Call)) return undefined;
  const [first, second] = value.args;
  switch (value.name) {
    case '_codecs.encode':
      return bytesOf(value);
    case 'builtins.bytes':
    case 'builtins.bytearray':
      return bytesOf(first);
    case 'builtins.complex':
      return typeof first === 'number' && typeof second === 'number'
        ? { re: first, im: second }
        : undefined;
    case 'torch.device':
      if (typeof first !== 'string') return undefined;
      return typeof second === 'number' ? `${first}:${second}` : first;
    default:
      return undefined;
  }
}

/** A key as a part of a name. A tuple's items are joined by commas. */
export function keyOf(key: Pickled, isInTuple = false): string {
  if (key === null) return 'None';
  if (typeof key === 'boolean') return key ? 'True' : 'False';
  if (typeof key !== 'object') return String(key);
  if (!Array.isArray(key) || isInTuple || key.length > 16) return '?';
  return key.map((item) => keyOf(item, true).slice(0, 256)).join();
}
