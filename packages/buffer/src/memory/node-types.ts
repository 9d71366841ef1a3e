let types: typeof import('node:util').types | undefined;

/** Node's type checks, loaded on first use to keep start-up short. */
export function nodeTypes(): typeof import('node:util').types {
  types ??= process.getBuiltinModule('node:util').types;
  return types;
}
