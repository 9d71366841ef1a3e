/** The libraries that few programs need. Importing them would double the time to import Strided. */

/** Gives a function that loads a package. */
export function onFirstUse<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= process.getBuiltinModule('node:module').createRequire(import.meta.url)(name) as T;
    return loaded;
  };
}

/** Deflates to the same bytes on every platform. */
export const fflate = /* @__PURE__ */ onFirstUse<typeof import('fflate')>('fflate');

const retrying = /* @__PURE__ */ onFirstUse<typeof import('p-retry')>('p-retry');

/** Runs a function until it succeeds, with longer and longer waits. */
export const retry = () => retrying().default;
