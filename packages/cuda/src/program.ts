import {
  booleanOption,
  checkedOptions,
  describe,
  isObject,
  optionNames,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import { compile } from './compiler/compile.js';
import type { Source } from './compiler/files.js';
import { compiledCode, type ObjectCode } from './object-code.js';

const PROGRAM_OPTIONS = /* @__PURE__ */ optionNames<ProgramOptions>({
  options: true,
  headers: true,
  checkBounds: true,
});
const COMPILE_OPTIONS = /* @__PURE__ */ optionNames<CompileOptions>({ arch: true, names: true });

/** How to read a {@link Program}'s source. */
export interface ProgramOptions {
  /** For NVRTC, such as `'--use_fast_math'` or `'-DSIZE=4'`. */
  options?: readonly string[];
  /** The text of each header, by the name that includes it. */
  headers?: Readonly<Record<string, string>>;
  /** Makes `strided::View` trap on an index out of range. */
  checkBounds?: boolean;
}

/** What to compile a {@link Program} to. */
export interface CompileOptions {
  /** Such as `'sm_90'`, or `'compute_90'` for PTX alone. By default, that of device 0. */
  arch?: string;
  /** Kernels that are not `extern "C"`, such as `'scale<float>'`, for `getKernel` to find. */
  names?: readonly string[];
}

function textArgument(name: string, value: unknown): string {
  if (typeof value !== 'string' || value.includes('\0')) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `${name} must be a string with no NUL, got ${describe(value)}`,
    );
  }
  // The compiler takes the byte order mark that an editor may have saved for a stray character.
  return value.replace(/^\uFEFF/, '');
}

function textsArgument(name: string, value: unknown = []): string[] {
  if (Array.isArray(value))
    return Array.from(value, (text) => textArgument(`each of ${name}`, text));
  throw new StridedError(
    'ERR_ARGUMENT',
    `${name} must be an array of strings, got ${describe(value)}`,
  );
}

function headersArgument(headers: unknown = {}): Source['headers'] {
  if (!isObject(headers) || Symbol.iterator in headers) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `headers must be an object of texts by name, got ${describe(headers)}`,
    );
  }
  return Object.entries(headers).map(([name, text]) => [
    textArgument("a header's name", name),
    textArgument(`header ${describe(name)}`, text),
  ]);
}

/**
 * CUDA C++ to compile with NVRTC, which needs no GPU. It may include `<strided/view.h>`.
 *
 * ```ts
 * const code = new Program(`
 *   #include <strided/view.h>
 *   extern "C" __global__ void scale(strided::View<float, 2> x, float by) {
 *     int i = blockIdx.x * blockDim.x + threadIdx.x;
 *     if (i < x.size()) x[i] *= by;
 *   }`).compile();
 * const scale = code.getKernel('scale', ['view<float32, 2>', 'float32']);
 * scale.launch({ grid: Math.ceil(view.size / 256), block: 256 }, view.permuted([1, 0]), 2);
 * ```
 */
export class Program {
  readonly #source: Source;

  constructor(source: string, options?: ProgramOptions) {
    const given = checkedOptions(options, PROGRAM_OPTIONS);
    this.#source = {
      text: textArgument("a program's source", source),
      headers: headersArgument(given.headers),
      options: textsArgument('options', given.options),
      checkBounds: booleanOption('checkBounds', given.checkBounds) ?? false,
    };
    if (this.#source.options.some((option) => /^\s*-(arch|-gpu-architecture)/.test(option))) {
      throw new StridedError(
        'ERR_ARGUMENT',
        'give the architecture to compile({ arch }), and not in options',
      );
    }
  }

  *#compile(options: CompileOptions | undefined): Steps<ObjectCode> {
    const given = checkedOptions(options, COMPILE_OPTIONS);
    const names = textsArgument('names', given.names);
    return compiledCode(yield* compile(this.#source, given.arch, names), names);
  }

  /**
   * Compiles the source with NVRTC, or reads the result from the cache on disk. Given `arch`, it
   * needs no GPU.
   *
   * @throws `ERR_COMPILE`, with the compiler's log; `ERR_UNAVAILABLE` if NVRTC is not installed.
   * @example
   * ```ts
   * const program = new Program('extern "C" __global__ void idle() {}');
   * console.log(program.compile({ arch: 'sm_80' }).ptx?.includes('idle')); // true
   * ```
   */
  compile(options?: CompileOptions): ObjectCode {
    return runNow(this.#compile(options));
  }

  /**
   * {@link compile}, on another thread.
   *
   * @throws Rejects as {@link compile} throws.
   * @example
   * ```ts
   * const program = new Program('extern "C" __global__ void idle() {}');
   * console.log((await program.compileAsync({ arch: 'sm_80' })).ptx?.includes('idle')); // true
   * ```
   */
  compileAsync(options?: CompileOptions): Promise<ObjectCode> {
    return runLater(this.#compile(options));
  }
}
