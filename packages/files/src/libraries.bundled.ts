/** The same as `libraries.ts` for bundlers, which must see an import, and drop one that is unused. */

import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Deflate, Inflate, Zip } from 'fflate/browser';

export const fflate = () => ({ Deflate, Inflate, Zip });
export const encoding = () => ({ legacyHookDecode });
