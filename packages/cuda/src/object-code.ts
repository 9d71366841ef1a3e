import type { Bytes } from '@strided/buffer';
import type { Cuda } from '@strided/buffer/internal/backend';
import { isBytes } from '@strided/buffer/internal/exchange';
import { describe, StridedError } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import type { Output } from './compiler/cache.js';
import { driver } from './driver.js';
import { entriesOfCubin } from './entries/cubin.js';
import type { Entries } from './entries/entry.js';
import { entriesOfPtx } from './entries/ptx.js';
import { createKernel, type Kernel } from './kernel.js';
import { checkSignature, type ParameterType, readSignature } from './signature.js';

/** What an {@link ObjectCode} is made from. Users cannot make one, and so cannot call the constructor. */
class Contents {
  constructor(
    readonly ptx: string | null,
    readonly cubin: Uint8Array | null,
    readonly entries: Entries,
    readonly log = '',
    /** The symbol of each name that the compiler was given. */
    readonly symbols: ReadonlyMap<string, string> = new Map(),
  ) {}
}

let codeOver: (contents: Contents) => ObjectCode;

/** The code that the compiler made when it was given `names`. */
export function compiledCode({ ptx, cubin, log, symbols }: Output, names: string[]): ObjectCode {
  const byName = new Map(names.map((name, index) => [name, symbols[index]]));
  return codeOver(
    new Contents(ptx, cubin.length > 0 ? cubin : null, entriesOfPtx(ptx), log, byName),
  );
}

/**
 * Compiled kernels, from `Program.compile`, PTX or a cubin. A device loads them at its first launch of
 * one, so nothing here needs a GPU.
 */
export class ObjectCode {
  readonly #contents: Contents;
  #held: ReturnType<Cuda['cudaCodeCreate']> | undefined;

  static {
    codeOver = (contents) => new ObjectCode(contents);
  }

  private constructor(contents: Contents) {
    if (!(contents instanceof Contents)) {
      const message = 'make an ObjectCode with Program.compile(), fromPtx() or fromCubin()';
      throw new StridedError('ERR_ARGUMENT', message);
    }
    this.#contents = contents;
  }

  /**
   * Takes PTX, which the driver compiles for whichever device runs it.
   *
   * @throws `ERR_FORMAT` for text that is no PTX.
   * @example
   * ```ts
   * const { ptx } = new Program('extern "C" __global__ void idle() {}').compile({ arch: 'sm_80' });
   * console.log(ObjectCode.fromPtx(ptx ?? '').ptx === ptx); // true
   * ```
   */
  static fromPtx(text: string): ObjectCode {
    if (typeof text !== 'string') {
      throw new StridedError('ERR_ARGUMENT', `expected PTX as a string, got ${describe(text)}`);
    }
    // An editor may have put a byte order mark before it, and a C program a terminator after it.
    const ptx = text.replace(/^\uFEFF|\0$/g, '');
    return new ObjectCode(new Contents(ptx, null, entriesOfPtx(ptx)));
  }

  /**
   * Copies a cubin, which runs only on devices of its own architecture.
   *
   * @throws `ERR_FORMAT` for bytes that are no cubin, or that were made with `-rdc=true`.
   * @example
   * ```ts
   * const { cubin } = new Program('extern "C" __global__ void idle() {}').compile({ arch: 'sm_80' });
   * console.log(cubin !== null && ObjectCode.fromCubin(cubin).ptx); // null
   * ```
   */
  static fromCubin(bytes: Bytes): ObjectCode {
    if (!isBytes(bytes)) {
      throw new StridedError('ERR_ARGUMENT', `expected a cubin as bytes, got ${describe(bytes)}`);
    }
    const cubin = StridedMemoryView.fromTypedArray(bytes, { dtype: 'uint8' }).toTypedArray({
      copy: true,
    });
    return new ObjectCode(new Contents(null, cubin, entriesOfCubin(cubin)));
  }

  /** The PTX; `null` for code from a cubin. */
  get ptx(): string | null {
    return this.#contents.ptx;
  }

  /** A copy of the cubin; `null` for code from PTX, or for a `compute_` architecture. */
  get cubin(): Uint8Array | null {
    const { cubin } = this.#contents;
    return cubin && new Uint8Array(cubin);
  }

  /** The compiler's warnings. */
  get log(): string {
    return this.#contents.log;
  }

  /**
   * The kernel that is `extern "C"` under this name, or that `compile` was given it for. The count
   * and the sizes of the signature's types must be those of its parameters.
   *
   * @throws `ERR_ARGUMENT` if there is no such kernel, or the signature does not fit it.
   * @example
   * ```ts
   * const source = 'extern "C" __global__ void clear(float* x) { x[threadIdx.x] = 0; }';
   * const code = new Program(source).compile({ arch: 'sm_80' });
   * console.log(code.getKernel('clear', ['float32*']).name); // clear
   * ```
   */
  getKernel<const S extends readonly ParameterType[]>(name: string, signature: S): Kernel<S> {
    const { ptx, cubin, entries, symbols } = this.#contents;
    const symbol = symbols.get(name) ?? name;
    const compiled = entries.get(symbol);
    if (compiled === undefined) {
      const lowered = new Set(symbols.values());
      const known = [
        ...symbols.keys(),
        ...[...entries.keys()].filter((each) => !lowered.has(each)),
      ];
      throw new StridedError(
        'ERR_ARGUMENT',
        `there is no kernel ${describe(name)}, only ${describe(known)}; declare it extern "C" __global__, ` +
          'or list it in compile({ names })',
      );
    }
    const parameters = readSignature(signature);
    checkSignature(name, parameters, compiled);
    this.#held ??= driver().cudaCodeCreate(cubin, ptx);
    return createKernel(name, parameters, driver().cudaKernelCreate(this.#held, symbol));
  }
}
