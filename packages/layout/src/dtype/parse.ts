import { checkedFlag, checkedInteger, checkedShape, MAX_SIZE } from '../checks.js';
import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { checkSize, volumeOf } from '../layout/geometry.js';
import { MAX_FIELDS, MAX_NAMES_LENGTH, MAX_RECORD_DEPTH, MAX_TEXT_LENGTH } from '../limits.js';
import { checkedOptions, optionNames } from '../options.js';
import {
  DType,
  type DTypeLike,
  type DTypeNameOf,
  type DTypeOption,
  defineDType,
  type Field,
  isAnyDType,
  type RecordSpec,
} from './dtype.js';
import { interned, namedDType } from './named.js';
import { parseTypestr } from './typestr.js';

const DTYPE_OPTIONS = /* @__PURE__ */ optionNames<{ align?: boolean }>({ align: true });

const RECORD_KEYS = /* @__PURE__ */ optionNames<RecordSpec>({ fields: true, itemsize: true });
const FIELD_KEYS = /* @__PURE__ */ optionNames<RecordSpec['fields'][number]>({
  name: true,
  dtype: true,
  offset: true,
  shape: true,
});

/** A field before it is placed. Padding has no name. */
interface Member {
  name: string | null;
  dtype: DType;
  shape: readonly number[];
  offset?: number;
}

/** The state of one parse, which refuses a spec as soon as it is past a limit. */
interface Parse {
  align: boolean;
  /** How many records enclose the spec at hand. */
  depth: number;
  fields: number;
  namesLength: number;
}

/** The bytes that a field takes. */
export function sizeOfField(field: Pick<Field, 'dtype' | 'shape'>): number {
  return volumeOf(field.shape) * field.dtype.itemsize;
}

/** The fields in memory order; one of no bytes comes before another at its offset. */
export function byOffset(fields: readonly Field[]): Field[] {
  return [...fields].sort(
    (a, b) => a.offset - b.offset || Math.sign(sizeOfField(a)) - Math.sign(sizeOfField(b)),
  );
}

function badRecord(message: string): StridedError {
  return new StridedError('ERR_DTYPE', message);
}

function countField(parse: Parse, name: string): void {
  parse.namesLength += name.length;
  if (++parse.fields > MAX_FIELDS || parse.namesLength > MAX_NAMES_LENGTH) {
    throw badRecord(
      `a record is past the limit of ${MAX_FIELDS} fields, or of ${MAX_NAMES_LENGTH} characters in their names, with nested ones counted at each use; give repeated fields a shape instead`,
    );
  }
}

/** Runs `read` one record deeper. */
function nested<T>(parse: Parse, read: () => T): T {
  if (++parse.depth > MAX_RECORD_DEPTH) {
    throw badRecord(`records nest at most ${MAX_RECORD_DEPTH} deep; does the spec contain itself?`);
  }
  const result = read();
  parse.depth--;
  return result;
}

/** A record that exists already counts towards the limits of the one that it is put in. */
function countRecord({ fields }: DType, parse: Parse): void {
  if (fields === null) return;
  nested(parse, () => {
    for (const { name, dtype } of fields) {
      countField(parse, name);
      countRecord(dtype, parse);
    }
  });
}

function fieldShape(shape: unknown, dtype: DType): readonly number[] {
  if (shape === undefined) return Object.freeze([]);
  const extents = checkedShape(typeof shape === 'number' ? [shape] : (shape as number[]));
  checkSize(extents, dtype.itemsize);
  return Object.freeze(extents);
}

/** NumPy pairs a typestr with a dict when the dtype carries metadata. */
function withoutMetadata(type: unknown): unknown {
  if (!Array.isArray(type) || type.length !== 2 || typeof type[0] !== 'string') return type;
  return typeof type[1] === 'object' && !Array.isArray(type[1]) ? type[0] : type;
}

/** NumPy writes a sub-array of sub-arrays as a type that is paired with a shape. */
function isSubArray(type: unknown): type is [type: unknown, shape: number | number[]] {
  if (!Array.isArray(type) || type.length !== 2) return false;
  return [type[1]].flat().every((extent) => typeof extent === 'number');
}

function listMember(entry: unknown, position: number, parse: Parse): Member {
  const [label, type, shape] = Array.isArray(entry) && entry.length <= 3 ? entry : [];
  const name: unknown = Array.isArray(label) && label.length === 2 ? label[1] : label;
  if (typeof name !== 'string' || type === undefined) {
    throw badRecord(
      `a field must be [name, dtype] or [name, dtype, shape], got ${describe(entry)}`,
    );
  }
  countField(parse, name);
  let [base, extents] = [type, shape];
  for (; isSubArray(base); base = base[0]) {
    countField(parse, '');
    extents = checkedShape([extents ?? [], base[1]].flat());
  }
  const dtype = parsePart(withoutMetadata(base), parse);
  // As in NumPy's descr, unnamed raw bytes are padding, and any other unnamed field is numbered.
  const isPadding = name === '' && dtype.name.startsWith('|V');
  return {
    name: isPadding ? null : name || `f${position}`,
    dtype,
    shape: fieldShape(extents, dtype),
  };
}

function objectMember(entry: unknown, parse: Parse): Member {
  const { name, dtype: type, shape, offset } = (entry ?? {}) as Record<string, unknown>;
  if (typeof name !== 'string' || name === '' || type === undefined) {
    throw badRecord(
      `a field must be { name, dtype, offset } with a name that is not empty, got ${describe(entry)} named ${describe(name)}`,
    );
  }
  checkedOptions(entry as RecordSpec['fields'][number], FIELD_KEYS, 'keys of a field');
  countField(parse, name);
  const dtype = parsePart(type, parse);
  const at = offset === undefined ? undefined : checkedInteger(offset, 'the offset of a field');
  return { name, dtype, shape: fieldShape(shape, dtype), offset: at };
}

function roundUp(size: number, alignment: number): number {
  return size + ((alignment - (size % alignment)) % alignment);
}

function checkFields(fields: readonly Field[]): void {
  const names = new Set<string>();
  let end = 0;
  for (const field of byOffset(fields)) {
    const name = describe(field.name);
    if (names.has(field.name)) throw badRecord(`two fields are named ${name}; rename one`);
    if (field.offset < end) {
      throw badRecord(
        `field ${name} at offset ${field.offset} overlaps another field or precedes the record; move it to ${end} or later`,
      );
    }
    names.add(field.name);
    end = field.offset + sizeOfField(field);
  }
}

function recordOf(members: readonly Member[], parse: Parse, declaredSize?: number): DType {
  const { align, depth } = parse;
  const fields: Field[] = [];
  let alignment = 1;
  let next = 0;
  let end = 0;
  for (const member of members) {
    const { name, dtype, shape } = member;
    const boundary = align ? dtype.alignment : 1;
    const offset = member.offset ?? roundUp(next, boundary);
    if (offset % boundary !== 0) {
      throw badRecord(
        `field ${describe(name)} at offset ${offset} is not aligned to ${boundary} bytes; move it or drop align`,
      );
    }
    if (name !== null) fields.push(Object.freeze({ name, dtype, offset, shape }));
    alignment = Math.max(alignment, boundary);
    next = offset + sizeOfField(member);
    end = Math.max(end, next);
  }
  const itemsize = declaredSize ?? roundUp(end, alignment);
  if (Math.max(itemsize, end) > MAX_SIZE) {
    throw new StridedError('ERR_OVERFLOW', `a record must be below 2^53 bytes, got ${end}`);
  }
  checkFields(fields);
  const least = Math.max(end, depth > 1 ? 0 : 1);
  if (itemsize < least || itemsize % alignment !== 0) {
    throw badRecord(
      `a record of ${itemsize} bytes is too small or misaligned; it needs at least ${least}, in multiples of ${alignment}`,
    );
  }
  const typestr = `|V${itemsize}`;
  if (fields.length === 0) return parseTypestr(typestr, true) as DType;
  Object.freeze(fields);
  return defineDType({ name: 'record', kind: 'record', itemsize, alignment, typestr, fields });
}

function parseText(text: string, isField = false): DType {
  const dtype =
    text.length > MAX_TEXT_LENGTH ? undefined : (namedDType(text) ?? parseTypestr(text, isField));
  if (dtype !== undefined) return dtype;
  throw new StridedError(
    'ERR_DTYPE',
    `unknown dtype ${describe(text)}; use a name such as 'float32' or a typestr such as '<f4'`,
  );
}

/** The equal of another installed copy's dtype. */
function ownDType({ name, fields, itemsize, alignment }: DType): DType {
  return parseSpec(fields === null ? name : { fields, itemsize }, alignment > 1);
}

function parseRecord(spec: unknown, parse: Parse): DType {
  if (Array.isArray(spec)) {
    const members = Array.from(spec, (entry, position) => listMember(entry, position, parse));
    return recordOf(members, parse);
  }
  const { fields, itemsize } = (spec ?? {}) as Record<string, unknown>;
  if (!Array.isArray(fields)) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `a dtype must be a name, a typestr, a list of fields, { fields, itemsize } or a DType, got ${describe(spec)}`,
    );
  }
  checkedOptions(spec as RecordSpec, RECORD_KEYS, 'keys of a record');
  return recordOf(
    Array.from(fields, (entry) => objectMember(entry, parse)),
    parse,
    itemsize === undefined ? undefined : checkedInteger(itemsize, 'the itemsize of a record'),
  );
}

/** The dtype of a field. */
function parsePart(spec: unknown, parse: Parse): DType {
  if (typeof spec === 'string') return interned.get(spec) ?? parseText(spec, true);
  if (!isAnyDType(spec)) return nested(parse, () => parseRecord(spec, parse));
  const dtype = parseSpec(spec, parse.align);
  countRecord(dtype, parse);
  return dtype;
}

/** The dtype of any spec. */
export function parseSpec(spec: unknown, align: boolean): DType {
  if (typeof spec === 'string') return interned.get(spec) ?? parseText(spec);
  if (spec instanceof DType) return spec;
  if (isAnyDType(spec)) return ownDType(spec);
  return parsePart(spec, { align, depth: 0, fields: 0, namesLength: 0 });
}

/**
 * The dtype that `spec` describes. Records are packed, unless `align` pads them as C does.
 *
 * @throws `ERR_DTYPE` for a name that is no dtype, or a malformed record.
 * @example
 * ```ts
 * console.log(dtype('<f4').name); // float32
 * console.log(dtype([['id', 'int32'], ['flag', 'int8']], { align: true }).itemsize); // 8
 * ```
 */
export function dtype<const S extends DTypeLike>(
  spec: DTypeOption<S>,
  options?: { align?: boolean },
): DType<DTypeNameOf<S>> {
  const align =
    options !== undefined &&
    checkedFlag(checkedOptions(options, DTYPE_OPTIONS).align, 'align', false);
  return parseSpec(spec, align) as DType<DTypeNameOf<S>>;
}
