/** The types of a kernel's parameters: reading them, and holding them against the compiled kernel. */

import {
  type DType,
  type DTypeName,
  describe,
  dlpackTypeOf,
  dtype as dtypeOf,
  MAX_AXES,
  nativeOrderOf,
  StridedError,
} from '@strided/layout/internal';
import type { NameOfSource, StridedMemoryView, TensorLike, Writable } from '@strided/memoryview';
import type { CompiledParameter } from './entries/entry.js';

/** A scalar by its dtype, a pointer to a C-contiguous array, or a `strided::View` with that many axes. */
export type ParameterType =
  | DTypeName
  | `${'const ' | ''}${DTypeName}*`
  | `${'const ' | ''}view<${DTypeName},${' ' | ''}${number}>`;

/** What `launch` takes for a parameter of type `P`. */
export type ArgumentOf<P> = P extends `const ${infer Rest}`
  ? ArgumentOf<Rest>
  : P extends `${string}*` | `view<${string}>`
    ? TensorLike
    : Writable<P & string>;

type NameOfArray<A> = A extends StridedMemoryView<infer D> ? D : NameOfSource<A>;

/** `A`, unless `P` is the type of an array and `A`'s own type names another dtype. */
export type Fitting<P, A> = P extends `const ${infer Rest}`
  ? Fitting<Rest, A>
  : P extends `${infer D}*` | `view<${infer D},${string}>`
    ? D extends NameOfArray<A>
      ? A
      : StridedMemoryView<D>
    : A;

/** One type of a signature. */
export interface Parameter {
  readonly text: string;
  readonly kind: 'scalar' | 'pointer' | 'view';
  readonly dtype: DType;
  readonly isConst: boolean;
  /** Of a view. */
  readonly ndim: number;
}

const TYPE = /^(const )?(?:view<(\w+), ?(\d+)>|(\w+)\*)$|^(\w+)$/;

function readParameter(text: unknown): Parameter {
  const [, isConst, ofView, ndim = 0, ofPointer, ofScalar] =
    (typeof text === 'string' && TYPE.exec(text)) || [];
  const name = ofView ?? ofPointer ?? ofScalar;
  if (name === undefined || Number(ndim) > MAX_AXES) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `a parameter's type must be like 'int32', 'const float32*' or 'view<float32, 2>', got ${describe(text)}`,
    );
  }
  const dtype = dtypeOf(name);
  // To C++, `float` and `int` have other sizes than they have to NumPy.
  if (
    dtype.name !== name ||
    dlpackTypeOf(nativeOrderOf(dtype)) === null ||
    (ofScalar !== undefined && dtype.itemsize > 16)
  ) {
    throw new StridedError(
      'ERR_DTYPE',
      `a signature takes the full name of a number's dtype, such as 'float32', got ${describe(name)}`,
    );
  }
  const kind = ofView ? 'view' : ofPointer ? 'pointer' : 'scalar';
  return { text: text as string, kind, dtype, isConst: isConst !== undefined, ndim: Number(ndim) };
}

/** Throws for anything but a list of {@link ParameterType}s. */
export function readSignature(signature: unknown): Parameter[] {
  if (Array.isArray(signature)) return Array.from(signature, readParameter);
  const message = `a signature must list the parameters' types, as in ['float32*', 'int32'], got ${describe(signature)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

function sizeOf({ kind, dtype, ndim }: Parameter): number {
  if (kind === 'scalar') return dtype.itemsize;
  return kind === 'pointer' ? 8 : 8 + 16 * Math.max(ndim, 1);
}

/** Floats narrower than float32 are structs to C++, or just their bits. */
function kindOf({ kind, dtype }: Parameter): CompiledParameter['kind'] {
  return kind === 'scalar' && /^float(32|64)$/.test(dtype.name) ? 'float' : 'integer';
}

/** Throws unless the parameters fit those of the compiled kernel. */
export function checkSignature(
  name: string,
  parameters: Parameter[],
  compiled: readonly CompiledParameter[],
): void {
  const refuse = (problem: string): StridedError =>
    new StridedError('ERR_ARGUMENT', `kernel ${describe(name)} ${problem}; correct the signature`);
  if (parameters.length !== compiled.length) {
    throw refuse(`has ${compiled.length} parameters, but its signature lists ${parameters.length}`);
  }
  for (const [index, parameter] of parameters.entries()) {
    const { size, kind } = compiled[index];
    if (size !== sizeOf(parameter)) {
      throw refuse(
        `takes ${size} bytes as parameter ${index}, but '${parameter.text}' has ${sizeOf(parameter)}`,
      );
    }
    if (kind !== undefined && kind !== kindOf(parameter)) {
      const takes = kind === 'float' ? 'a float' : 'an integer or a pointer';
      throw refuse(`takes ${takes} as parameter ${index}, and not '${parameter.text}'`);
    }
  }
}
