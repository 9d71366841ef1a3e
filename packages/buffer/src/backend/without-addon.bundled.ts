/** The same as `without-addon.ts` for bundlers, which must see an import. */

export { javaScriptBackend } from './javascript/backend.js';
