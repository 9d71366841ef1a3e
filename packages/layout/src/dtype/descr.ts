import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { MAX_TEXT_LENGTH } from '../limits.js';
import type { DType } from './dtype.js';
import { interned } from './named.js';
import { byOffset, parseSpec, sizeOfField } from './parse.js';
import { parseTypestr } from './typestr.js';

/** The `descr` of NumPy's array interface: fields in memory order, with padding left unnamed. */
export type Descr = (
  | [name: string, type: string | Descr]
  | [name: string, type: string | Descr, shape: number[]]
)[];

/** A fresh `descr` for a dtype. */
export function descrOf(dtype: DType): Descr {
  if (dtype.fields === null) return [['', dtype.typestr]];
  const descr: Descr = [];
  let end = 0;
  for (const field of byOffset(dtype.fields)) {
    if (field.offset > end) descr.push(['', `|V${field.offset - end}`]);
    const type = field.dtype.fields === null ? field.dtype.typestr : descrOf(field.dtype);
    descr.push(field.shape.length > 0 ? [field.name, type, [...field.shape]] : [field.name, type]);
    end = field.offset + sizeOfField(field);
  }
  if (dtype.itemsize > end) descr.push(['', `|V${dtype.itemsize - end}`]);
  return descr;
}

function isDefaultDescr(descr: readonly unknown[], typestr: unknown): boolean {
  const [only] = descr;
  if (descr.length !== 1 || !Array.isArray(only)) return false;
  return only.length === 2 && only[0] === '' && only[1] === typestr;
}

function checkedTypestr(typestr: unknown): DType {
  const hasOrder =
    typeof typestr === 'string' && typestr.length <= MAX_TEXT_LENGTH && /^[<>|=]/.test(typestr);
  const dtype = hasOrder ? (interned.get(typestr) ?? parseTypestr(typestr)) : undefined;
  if (dtype !== undefined) return dtype;
  throw new StridedError(
    'ERR_DTYPE',
    `unsupported typestr ${describe(typestr)}; expected a byte order, a kind and a size, as in '<f4'`,
  );
}

/** The dtype of an array interface. `descr` refines raw bytes (`V`) into a record. */
export function dtypeFromInterface(typestr: unknown, descr?: unknown): DType {
  const plain = checkedTypestr(typestr);
  if (descr === undefined || descr === null) return plain;
  if (!Array.isArray(descr)) {
    throw new StridedError('ERR_DTYPE', `descr must be a list of fields, got ${describe(descr)}`);
  }
  if (isDefaultDescr(descr, typestr)) return plain;
  const record = parseSpec(descr, false);
  if (record.itemsize !== plain.itemsize) {
    throw new StridedError(
      'ERR_DTYPE',
      `descr ${describe(descr)} covers ${record.itemsize} bytes, but typestr ${describe(typestr)} has ${plain.itemsize}; the producer must list padding as unnamed fields`,
    );
  }
  return plain.name.startsWith('|V') ? record : plain;
}
