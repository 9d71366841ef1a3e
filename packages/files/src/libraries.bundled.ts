/** The same as `libraries.ts` for bundlers, which must see an import, and drop one that is unused. */

import { Deflate } from 'fflate/browser';
import pRetry from 'p-retry';

export const fflate = () => ({ Deflate });
export const retry = () => pRetry;
