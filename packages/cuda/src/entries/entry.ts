/** What compiled code says of its kernels. */

/** One parameter of a compiled kernel. */
export interface CompiledParameter {
  size: number;
  /** Only PTX tells, and not of every parameter. */
  kind?: 'float' | 'integer';
}

/** Each kernel's parameters, by its symbol. */
export type Entries = ReadonlyMap<string, readonly CompiledParameter[]>;
