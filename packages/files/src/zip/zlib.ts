import { onFirstUse } from '../libraries.js';

/** Node's zlib, as a stream that works synchronously. */
export const zlib = /* @__PURE__ */ onFirstUse<typeof import('minizlib')>('minizlib');
