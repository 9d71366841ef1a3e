/** Finds the steps from one type to another. `crates/copy/src/convert/chain.rs` rounds at the same ones. */

import { type Minifloat, scalarOfDLPack } from '@strided/layout/internal';
import type { Conversion, ScalarType } from '../../contract.js';
import type { Step } from './chunk.js';
import * as small from './small-floats.js';
import * as steps from './steps.js';

/** What a cast needs to know of a type. */
interface Type {
  readonly name: string;
  readonly kind: string;
  readonly bits: number;
  /** Set for a float that is narrower than float32. */
  readonly format: Minifloat | null;
}

/** A step, and the type that it gives. */
type Move = [step: Step, reached: Type];

/** As DLPack numbers it. */
export const FLOAT64: ScalarType = { code: 2, bits: 64, swapped: false };

const plain = (kind: string, bits: number): Type => ({
  name: kind + bits,
  kind,
  bits,
  format: null,
});
const F32 = /* @__PURE__ */ plain('float', 32);
const F64 = /* @__PURE__ */ plain('float', 64);

function typeOf({ code, bits }: ScalarType): Type {
  return scalarOfDLPack(code, bits) as Type;
}

/** Whether it has values that float32 cannot hold. */
function needsFloat64({ name, bits }: Type): boolean {
  return bits >= 32 && name !== 'float32';
}

function assign(from: Type, to: Type): Move {
  return [steps.assign(to.name as steps.Plain, from.name as steps.Plain), to];
}

function fromInteger(from: Type, to: Type): Move {
  const isSigned = from.kind === 'int';
  if (to.kind === 'bool') return [steps.nonzero(from.bits / 8), to];
  if (from.bits === 64) {
    if (to.kind !== 'float') return [steps.lowWords, plain('int', 32)];
    return [steps.longToFloat64(isSigned, to.name !== 'float64'), F64];
  }
  if (to.format !== null) return assign(from, needsFloat64(from) ? F64 : F32);
  if (to.kind === 'float' || to.bits < 64) return assign(from, to);
  return from.bits === 32 ? [steps.extend(isSigned), to] : assign(from, plain('int', 32));
}

function fromFloat64(to: Type): Move {
  const { kind, bits } = to;
  if (kind === 'bool') return [steps.float64ToBool, to];
  if (kind === 'float') return to.format === null ? assign(F64, to) : [steps.float64ToOdd, F32];
  if (bits === 64) return [steps.saturateLong(kind === 'int'), to];
  const lowest = kind === 'int' ? -(2 ** (bits - 1)) : 0;
  return [steps.saturate(lowest, lowest + 2 ** bits - 1), plain(kind, 32)];
}

function nextMove(from: Type, to: Type, rounds: boolean): Move {
  // Any byte but 0 is true.
  if (from.kind === 'bool') return [steps.nonzero(1), plain('uint', 8)];
  if (from.kind !== 'float') return fromInteger(from, to);
  if (from.name === 'float64') return fromFloat64(to);
  if (from.name === 'float16') return [small.widenFloat16, F32];
  if (from.name === 'bfloat16') return [small.widenBfloat16, F32];
  if (from.format !== null) return [small.widenFloat8(from.format), F32];
  if (to.name === 'uint8') return [rounds ? steps.roundToUint8 : steps.truncateToUint8, to];
  if (to.name === 'float16') return [small.narrowToFloat16, to];
  if (to.name === 'bfloat16') return [small.narrowToBfloat16, to];
  return to.format === null ? assign(from, F64) : [small.narrowToFloat8(to.format), to];
}

function* cast(start: Type, to: Type, rounds: boolean): Generator<Step> {
  const isInteger = ({ kind }: Type): boolean => kind === 'int' || kind === 'uint';
  for (let from = start; from.name !== to.name; ) {
    if (isInteger(from) && isInteger(to) && from.bits === to.bits) return;
    if (rounds && from.name === 'float64' && isInteger(to)) yield steps.roundToEven;
    const [step, reached] = nextMove(from, to, rounds);
    yield step;
    from = reached;
  }
}

/** Every step of a conversion. */
export function chainOf({ dst, src, rounds, scale }: Conversion): Step[] {
  const [to, from] = [typeOf(dst), typeOf(src)];
  const chain = src.swapped ? [steps.swapBytes(src.bits / 8)] : [];
  if (scale.length === 0) {
    chain.push(...cast(from, to, rounds));
  } else {
    const isWide = needsFloat64(from) || needsFloat64(to);
    const [float, affine] = isWide ? [F64, steps.affine64] : [F32, steps.affine32];
    chain.push(...cast(from, float, false), affine, ...cast(float, to, rounds));
  }
  if (dst.swapped) chain.push(steps.swapBytes(dst.bits / 8));
  return chain;
}
