/** The same as `libraries.ts` for bundlers and Jest, which must see an import. Bundlers drop one that is unused. */

import { Deflate } from 'fflate/browser';
import pRetry from 'p-retry';

export const fflate = () => ({ Deflate });
export const retry = () => pRetry;
