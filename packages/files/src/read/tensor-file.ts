import {
  checkedOptions,
  describe,
  optionNames,
  refuseOptions,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { quoted } from '../errors.js';
import type { AsyncGetOptions, Attribute, GetOptions, TensorFile, TensorInfo } from '../types.js';
import { loadNamed } from './load.js';
import type { Found, Model } from './model.js';
import { type Request, requestOf } from './request.js';

const GET_OPTIONS = /* @__PURE__ */ optionNames<GetOptions>({
  dtype: true,
  rows: true,
  memoryResource: true,
  stream: true,
});
const ASYNC_GET_OPTIONS = /* @__PURE__ */ optionNames<AsyncGetOptions>({
  dtype: true,
  rows: true,
  memoryResource: true,
  stream: true,
  signal: true,
  onProgress: true,
});

/** The {@link TensorFile} of any format. */
export class OpenFile implements TensorFile {
  readonly names: string[];
  readonly metadata: Record<string, string>;
  readonly attributes: Record<string, Attribute>;
  readonly #model: Model;
  #isClosed = false;
  /** The program, until it closes the file, and each call that is reading it. */
  #users = 1;

  constructor(model: Model) {
    const isText = (entry: [string, unknown]): entry is [string, string] =>
      typeof entry[1] === 'string';
    this.#model = model;
    this.names = [...model.tensors.keys()];
    this.attributes = model.attributes;
    this.metadata =
      model.metadata ?? Object.fromEntries(Object.entries(model.attributes).filter(isText));
  }

  /** Lets `use` find tensors, and read them until it ends, even if the file is closed meanwhile. */
  static *holding<T>(
    file: OpenFile,
    use: (find: (name: string) => Steps<Found>) => Steps<T>,
  ): Steps<T> {
    if (file.#isClosed) {
      const message = `${file.#model.label} has been closed; get() its tensors first`;
      throw new StridedError('ERR_CLOSED', message);
    }
    file.#users++;
    try {
      return yield* use((name) => file.#find(name));
    } finally {
      file.#leave();
    }
  }

  #leave(): void {
    if (--this.#users === 0) this.#model.close();
  }

  #find(name: string): Steps<Found> {
    const { label, tensors } = this.#model;
    if (tensors.has(name)) return this.#model.find(name);
    const some = this.names.slice(0, 5).map((each) => quoted(each, 80));
    const known =
      tensors.size > 5 ? `${some.join(', ')} and ${tensors.size - 5} more` : some.join(', ');
    throw new StridedError(
      'ERR_ARGUMENT',
      `${label} has no tensor ${describe(name)}; it has ${known || 'none'}`,
    );
  }

  #load(name: string, request: Request): Steps<StridedMemoryView> {
    return OpenFile.holding(this, (find) => loadNamed(find(name), request));
  }

  has(name: string): boolean {
    return this.#model.tensors.has(name);
  }

  info(name: string, options?: unknown): TensorInfo {
    refuseOptions(options);
    const { info } = runNow(OpenFile.holding(this, (find) => find(name))).stored;
    const { shape, valueShape } = info;
    return { ...info, shape: [...shape], ...(valueShape && { valueShape: [...valueShape] }) };
  }

  get(name: string, options?: GetOptions): never {
    const request = requestOf(checkedOptions(options, GET_OPTIONS));
    if (this.#model.isRemote) {
      const message = `${this.#model.label} can only be read asynchronously; use getAsync()`;
      throw new StridedError('ERR_ARGUMENT', message);
    }
    return runNow(this.#load(name, request)) as never;
  }

  async getAsync(name: string, options?: AsyncGetOptions): Promise<never> {
    const request = requestOf(checkedOptions(options, ASYNC_GET_OPTIONS));
    return runLater(this.#load(name, request)) as never;
  }

  close(): void {
    if (!this.#isClosed) this.#leave();
    this.#isClosed = true;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
