import { MAX_SIZE } from '../checks.js';
import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { type DType, type DTypeKind, defineDType } from './dtype.js';
import { interned, numericDType } from './named.js';
import { type Scalar, scalarTable } from './scalars.js';

const TYPESTR =
  /^([<>|=]?)([biufcmMSUV])(0|[1-9]\d*)(\[(?:[1-9]\d{0,8})?(?:[YMWDhm]|[munpfa]?s)\])?$/;

/** A dtype that is named by its typestr. By default, bytes that can be copied but not interpreted. */
function unnamedDType(
  typestr: string,
  itemsize: number,
  alignment: number,
  kind: DTypeKind = 'opaque',
  scalar?: Scalar,
): DType {
  if (itemsize > MAX_SIZE) {
    throw new StridedError(
      'ERR_OVERFLOW',
      `the itemsize of ${describe(typestr)} must be below 2^53`,
    );
  }
  const isByteSwapped = kind !== 'opaque' && typestr[0] === '>';
  return defineDType({ name: typestr, kind, itemsize, alignment, typestr, scalar, isByteSwapped });
}

function numberType(letter: string, size: number, order: string): DType | undefined {
  // ml_dtypes writes '<c4' for a pair of float16, which NumPy itself cannot parse.
  const halves = letter === 'c' && size === 4 && order === '<' ? 'complex32' : null;
  for (const scalar of scalarTable().values()) {
    if (scalar.name === halves || (scalar.letter === letter && scalar.bits === size * 8)) {
      return numericDType(scalar, 1, order === '>' && size > 1);
    }
  }
  // No standard says which 8-bit float this is.
  if (letter === 'f' && size === 1) return unnamedDType('|V1', 1, 1);
  // C's long double, whose format depends on the processor.
  const width = letter === 'c' ? size / 2 : letter === 'f' ? size : 0;
  if (width !== 12 && width !== 16) return undefined;
  return unnamedDType(`${order}${letter}${size}`, size, width === 12 ? 4 : 16);
}

/** The dtype of a NumPy typestr such as `<f4`; undefined if `text` is none. Only a field may have no bytes. */
export function parseTypestr(text: string, isField = false): DType | undefined {
  if (/^[<>|=]?O\d*$/.test(text)) {
    throw new StridedError(
      'ERR_DTYPE',
      `${describe(text)} holds Python objects, which cannot be shared; convert with astype() first`,
    );
  }
  const match = TYPESTR.exec(text);
  if (match === null) return undefined;
  const [, mark, letter, digits, unit = ''] = match;
  const order = mark === '>' ? '>' : '<';
  const size = Number(digits);
  if (size === 0 && !isField) return undefined;
  if (letter === 'm' || letter === 'M') {
    const time = `${order}${letter}8${unit.replace(/^\[1(?=\D)/, '[')}`;
    const kind = letter === 'M' ? 'date' : 'duration';
    return size === 8 ? unnamedDType(time, 8, 8, kind, scalarTable().get('int64')) : undefined;
  }
  if (unit !== '') return undefined;
  if (letter === 'V' || letter === 'S') return unnamedDType(`|${letter}${digits}`, size, 1);
  // NumPy counts UCS-4 characters here, not bytes.
  if (letter === 'U') return unnamedDType(`${order}U${digits}`, size * 4, 4, 'text');
  const dtype = numberType(letter, size, order);
  if (dtype?.scalar) interned.set(text, dtype);
  return dtype;
}

/** The same type in native byte order; `dtype` itself unless it is byte-swapped. */
export function nativeOrderOf(dtype: DType): DType {
  if (!dtype.isByteSwapped) return dtype;
  const typestr = `<${dtype.typestr.slice(1)}`;
  return interned.get(typestr) ?? (parseTypestr(typestr, true) as DType);
}
