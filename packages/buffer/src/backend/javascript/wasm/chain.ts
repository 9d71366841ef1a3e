/** Finds the kernels that make a conversion. They round where the steps of `../casts/chain.ts` do. */

import { scalarOfDLPack } from '@strided/layout/internal';
import type { Conversion, ScalarType } from '../../contract.js';
import type { KernelName } from './generated/module.js';

/** A conversion, as kernels. */
export interface Chain {
  readonly kernels: readonly KernelName[];
  readonly dstSize: number;
  readonly srcSize: number;
  /** The most bytes that a value has on the way. */
  readonly widest: number;
  /** The bytes of a scale or a bias, or 0 if there are none. */
  readonly termSize: number;
  readonly readsFloats: boolean;
  readonly writesFloats: boolean;
}

type Short = 'int8' | 'uint8' | 'int16' | 'uint16';
type Word = 'int32' | 'uint32';
type Half = 'float16' | 'bfloat16';
type Type = Short | Word | Half | 'bool' | 'int64' | 'uint64' | 'float32' | 'float64';

/** A kernel, and the type that it gives. */
type Move = readonly [kernel: KernelName, reached: Type];

const isShort = (type: Type): type is Short => /^u?int(8|16)$/.test(type);
const isWord = (type: Type): type is Word => type === 'int32' || type === 'uint32';
const isLong = (type: Type): type is 'int64' | 'uint64' => type.endsWith('int64');
const isHalf = (type: Type): type is Half => type.endsWith('float16');

/** Integers of one size differ only in how their bits are read. */
const unsigned = (type: Type): string => type.replace(/^int/, 'uint');

function fromWord(from: Word, to: Type): Move | undefined {
  if (isShort(to)) return [to.endsWith('8') ? 'int32_to_int8' : 'int32_to_int16', to];
  if (isLong(to)) return [`${from}_to_int64`, to];
  if (to === 'float64') return [`${from}_to_float64`, to];
  // By way of float32, a narrower float would be rounded twice.
  return isHalf(to) ? undefined : [`${from}_to_float32`, 'float32'];
}

function fromFloat64(to: Type): Move[] | undefined {
  if (to === 'float32' || isWord(to)) return [[`float64_to_${to}`, to]];
  if (!isShort(to)) return undefined;
  return [
    ['float64_to_int32', 'int32'],
    [`clamp_to_${to}`, to],
  ];
}

function nextMoves(from: Type, to: Type): (Move | undefined)[] | undefined {
  if (from === 'bool') return [['int8_to_bool', 'uint8']];
  if (from === 'float64') return fromFloat64(to);
  if (from === 'float32') return isLong(to) || to === from ? undefined : [[`${from}_to_${to}`, to]];
  if (isWord(from)) return [fromWord(from, to)];
  if (isLong(from)) return isShort(to) || isWord(to) ? [['int64_to_int32', 'int32']] : undefined;
  if (to === 'bool' && from.endsWith('8')) return [['int8_to_bool', to]];
  if (isHalf(from) || isHalf(to) || to === 'float32') return [[`${from}_to_float32`, 'float32']];
  return [[`${from}_to_int32`, 'int32']];
}

/** The kernels of a plain cast, with `undefined` among them if it needs one that does not exist. */
function cast(from: Type, to: Type): (KernelName | undefined)[] {
  if (unsigned(from) === unsigned(to)) return [];
  const moves = nextMoves(from, to);
  const last = moves?.at(-1);
  if (moves === undefined || last === undefined) return [undefined];
  return [...moves.map((move) => move?.[0]), ...cast(last[1], to)];
}

function scaledCast(from: Type, to: Type, isWide: boolean): (KernelName | undefined)[] {
  if (isWide) return [...cast(from, 'float64'), 'scale_float64', ...cast('float64', to)];
  if (from === 'uint8') return ['scale_from_uint8', ...cast('float32', to)];
  if (to === 'uint8') return [...cast(from, 'float32'), 'scale_to_uint8'];
  return [...cast(from, 'float32'), 'scale_float32', ...cast('float32', to)];
}

function typeOf({ code, bits }: ScalarType): Type | undefined {
  const name = scalarOfDLPack(code, bits)?.name;
  return name?.startsWith('float8') ? undefined : (name as Type);
}

function findChain(src: ScalarType, dst: ScalarType, isScaled: boolean): Chain | undefined {
  const [from, to] = [typeOf(src), typeOf(dst)];
  if (from === undefined || to === undefined) return undefined;
  const isWide = [from, to].some((type) => isWord(type) || type.endsWith('64'));
  const kernels = isScaled ? scaledCast(from, to, isWide) : cast(from, to);
  if (!kernels.every((kernel) => kernel !== undefined)) return undefined;
  const termSize = isScaled ? (isWide ? 8 : 4) : 0;
  const between = kernels.length > 1 ? Math.max(termSize, 4) : 0;
  const [dstSize, srcSize] = [dst.bits / 8, src.bits / 8];
  return {
    kernels,
    dstSize,
    srcSize,
    widest: Math.max(dstSize, srcSize, between),
    termSize,
    readsFloats: from.includes('float'),
    writesFloats: to.includes('float'),
  };
}

/**
 * Whether the terms could make a NaN of a number, as 0 does of infinity. WebAssembly leaves the bits
 * of such a NaN to the engine.
 */
function mayMakeNan({ scale, bias }: Conversion, { termSize, readsFloats }: Chain): boolean {
  const held = termSize === 4 ? Math.fround : Number;
  const isUnbounded = (term: number): boolean => !Number.isFinite(held(term));
  const isZero = (term: number): boolean => held(term) === 0;
  return scale.some(isUnbounded) || bias.some(isUnbounded) || (readsFloats && scale.some(isZero));
}

let found: Map<number, Chain | undefined> | undefined;

/** `undefined` if the conversion is left to JavaScript. */
export function chainOf(conversion: Conversion): Chain | undefined {
  const { src, dst } = conversion;
  if (src.swapped || dst.swapped) return undefined;
  const isScaled = conversion.scale.length > 0;
  const key = (src.code << 24) | (src.bits << 16) | (dst.code << 8) | dst.bits | Number(isScaled);
  found ??= new Map();
  if (!found.has(key)) found.set(key, findChain(src, dst, isScaled));
  const chain = found.get(key);
  return isScaled && chain?.writesFloats && mayMakeNan(conversion, chain) ? undefined : chain;
}
