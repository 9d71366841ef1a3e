/** The libraries that few programs need. Importing them would double the time to import Strided. */

function load<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= process.getBuiltinModule('node:module').createRequire(import.meta.url)(name) as T;
    return loaded;
  };
}

/** Zip and deflate. */
export const fflate = /* @__PURE__ */ load<typeof import('fflate')>('fflate');

/** The Encoding Standard's `decode`, which heeds a byte order mark. */
export const encoding = /* @__PURE__ */ load<typeof import('@exodus/bytes/encoding-lite.js')>(
  '@exodus/bytes/encoding-lite.js',
);
