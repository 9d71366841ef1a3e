import type { Backend } from './contract.js';
import { javaScriptBackend } from './javascript/backend.js';

/** A browser can load no addon. */
export function chooseBackend(): Backend {
  return javaScriptBackend(
    'a browser has none; exchange typed arrays, with toTypedArray() and from()',
  );
}
