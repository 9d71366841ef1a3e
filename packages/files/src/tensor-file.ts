import { describe, refuseOptions, runLater, runNow, StridedError } from '@strided/layout/internal';
import { quoted } from './errors.js';
import { loadStored, type Stored } from './stored.js';
import type { GetOptions, TensorFile, TensorInfo } from './types.js';

/** What a format finds in a file. */
export interface Contents {
  readonly label: string;
  /** Finding one tensor may fail, which leaves the others readable. */
  readonly tensors: ReadonlyMap<string, () => Stored>;
  readonly metadata: Record<string, string>;
  close(): void;
}

/** The {@link TensorFile} of any format. */
export class OpenFile implements TensorFile {
  readonly names: string[];
  readonly metadata: Record<string, string>;
  readonly #contents: Contents;
  #isClosed = false;

  constructor(contents: Contents) {
    this.#contents = contents;
    this.names = [...contents.tensors.keys()];
    this.metadata = contents.metadata;
  }

  #find(name: string): Stored {
    const { label, tensors } = this.#contents;
    if (this.#isClosed)
      throw new StridedError('ERR_CLOSED', `${label} has been closed; get() its tensors first`);
    const find = tensors.get(name);
    if (find !== undefined) return find();
    const some = this.names.slice(0, 5).map((each) => quoted(each, 80));
    const known =
      tensors.size > 5 ? `${some.join(', ')} and ${tensors.size - 5} more` : some.join(', ');
    throw new StridedError(
      'ERR_ARGUMENT',
      `${label} has no tensor ${describe(name)}; it has ${known || 'none'}`,
    );
  }

  has(name: string): boolean {
    return this.#contents.tensors.has(name);
  }

  info(name: string, options?: unknown): TensorInfo {
    refuseOptions(options);
    const { info } = this.#find(name);
    return { ...info, shape: [...info.shape] };
  }

  get(name: string, options?: GetOptions): never {
    return runNow(loadStored(() => this.#find(name), options)) as never;
  }

  getAsync(name: string, options?: GetOptions): Promise<never> {
    return runLater(loadStored(() => this.#find(name), options)) as Promise<never>;
  }

  close(): void {
    if (!this.#isClosed) this.#contents.close();
    this.#isClosed = true;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
