import type { StreamLike } from '@strided/buffer';
import { regionOf } from '@strided/buffer/internal/api';
import { backend, type KernelArgument, type Launch } from '@strided/buffer/internal/backend';
import { streamArgument } from '@strided/buffer/internal/memory';
import {
  checkedOptions,
  describe,
  isObject,
  optionNames,
  readElement,
  StridedError,
  writeElement,
} from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import type { ArgumentOf, Fitting, Parameter, ParameterType } from './signature.js';

const LAUNCH_OPTIONS = /* @__PURE__ */ optionNames<LaunchOptions>({
  grid: true,
  block: true,
  sharedBytes: true,
  stream: true,
});

/** The extent along x, or the extents along x, y and z. */
export type Extents = number | readonly [x: number, y?: number, z?: number];

/** How to run a kernel. */
export interface LaunchOptions {
  /** In blocks. With an extent of 0, nothing runs. */
  grid: Extents;
  /** In threads. */
  block: Extents;
  /** The size of the kernel's `extern __shared__` array. */
  sharedBytes?: number;
  /** By default, the stream of the first array. */
  stream?: StreamLike | null;
}

/** A compiled kernel whose parameters have the types `S`. `ObjectCode.getKernel` gives one. */
export interface Kernel<S extends readonly ParameterType[] = readonly ParameterType[]> {
  /** As `getKernel` was given it. */
  readonly name: string;
  /**
   * Checks every argument, and queues the kernel on the device that has the arrays. It runs after
   * the pending work on each array and before any later work, and they stay alive until it ends.
   *
   * @throws `ERR_DTYPE`, `ERR_LAYOUT`, `ERR_DEVICE` or `ERR_READONLY` for an array that does not
   * fit the signature; `ERR_ARGUMENT` for a wrong count, grid or block. Nothing is queued then.
   * @example
   * ```ts
   * const source = `#include <strided/view.h>
   *   extern "C" __global__ void scale(strided::View<float, 2> x, float by) { x[threadIdx.x] *= by; }`;
   * const scale = new Program(source).compile().getKernel('scale', ['view<float32, 2>', 'float32']);
   * const { memoryResource } = new Device(0);
   * const x = StridedMemoryView.fromArray([[1, 2]], 'float32').copy({ memoryResource });
   * scale.launch({ grid: 1, block: 2 }, x, 10);
   * console.log(x.toArray()); // [ [ 10, 20 ] ]
   * ```
   */
  launch<A extends { -readonly [K in keyof S]: ArgumentOf<S[K]> }>(
    options: LaunchOptions,
    ...args: A & { [K in keyof A]: Fitting<S[K & keyof S], A[K]> }
  ): void;
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function addExtents(sizes: number[], name: string, given: unknown): void {
  const list = Array.isArray(given) && given.length <= 3 ? given : [given];
  const [x, y = 1, z = 1] = list;
  if (!(isCount(x) && isCount(y) && isCount(z))) {
    const message = `${name} must be a whole number, or a list of up to three, got ${describe(given)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  sizes.push(x, y, z);
}

function sizesOf(options: LaunchOptions): number[] {
  if (!isObject(options)) {
    throw new StridedError('ERR_ARGUMENT', `expected { grid, block }, got ${describe(options)}`);
  }
  const { grid, block, sharedBytes = 0 } = checkedOptions(options, LAUNCH_OPTIONS);
  const sizes: number[] = [];
  addExtents(sizes, 'grid', grid);
  addExtents(sizes, 'block', block);
  if (!isCount(sharedBytes)) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `sharedBytes must be a whole number, got ${describe(sharedBytes)}`,
    );
  }
  sizes.push(sharedBytes);
  return sizes;
}

function scalarArgument({ dtype }: Parameter, value: unknown, bytes: DataView): KernelArgument {
  writeElement(dtype, bytes, 0, value);
  const mayOverflow = dtype.kind === 'float' && Number.isFinite(value);
  if (mayOverflow && !Number.isFinite(readElement(dtype, bytes, 0))) {
    throw new StridedError('ERR_OVERFLOW', `${value} does not fit ${dtype}`);
  }
  return { bytes };
}

/** The back end checks the rest: where the memory is, and how it is laid out. */
function arrayArgument(
  { kind, dtype, isConst, ndim }: Parameter,
  view: StridedMemoryView,
): KernelArgument {
  const array = regionOf(view);
  if (!array.dtype.equals(dtype)) {
    throw new StridedError('ERR_DTYPE', `got ${array.dtype}; convert it with copy({ dtype })`);
  }
  if (kind === 'view' && array.layout.ndim !== ndim) {
    throw new StridedError('ERR_LAYOUT', `got shape ${describe(array.layout.shape)}; reshape it`);
  }
  if (array.readonly && !isConst) {
    const message = 'got a read-only or broadcast array; copy() it, or make the parameter const';
    throw new StridedError('ERR_READONLY', message);
  }
  return { array, isView: kind === 'view', isWritten: !isConst };
}

/** The kernel that launches `held`, whose compiled parameters fit `parameters`. */
export function createKernel<S extends readonly ParameterType[]>(
  name: string,
  parameters: readonly Parameter[],
  held: Launch['kernel'],
): Kernel<S> {
  const newScalars = (): DataView[] => parameters.map(() => new DataView(new ArrayBuffer(16)));
  /** Taken for the length of a launch, since importing an argument may run code that launches too. */
  let idleScalars: DataView[] | undefined;

  function launch(options: LaunchOptions, ...values: unknown[]): void {
    const [sizes, { stream }] = [sizesOf(options), options];
    const job: Launch = { kernel: held, sizes, args: [], stream: streamArgument(stream) };
    if (values.length !== parameters.length) {
      const message = `kernel ${describe(name)} takes ${parameters.length} arguments after the options, got ${values.length}`;
      throw new StridedError('ERR_ARGUMENT', message);
    }
    const [scalars, imported] = [idleScalars ?? newScalars(), [] as StridedMemoryView[]];
    idleScalars = undefined;
    const viewOf = (value: unknown): StridedMemoryView => {
      if (value instanceof StridedMemoryView) return value;
      imported.push(StridedMemoryView.from(value as never, { stream }));
      return imported[imported.length - 1];
    };
    const argumentOf = (parameter: Parameter, index: number): KernelArgument => {
      try {
        if (parameter.kind === 'scalar')
          return scalarArgument(parameter, values[index], scalars[index]);
        return arrayArgument(parameter, viewOf(values[index]));
      } catch (error) {
        if (error instanceof StridedError && error.code !== 'ERR_PYTHON') {
          const message = `argument ${index} of ${describe(name)}, '${parameter.text}': ${error.message}`;
          throw new StridedError(error.code, message, { cause: error.cause });
        }
        throw error;
      }
    };
    try {
      job.args = parameters.map(argumentOf);
      backend().kernels.launch(job);
    } finally {
      idleScalars = scalars;
      for (const view of imported) view.close();
    }
  }

  return Object.freeze({ name, launch });
}
