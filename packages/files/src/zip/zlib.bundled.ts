/** The same as `zlib.ts` for bundlers. It is apart from `libraries.bundled.ts`, which browsers get too. */

import { InflateRaw } from 'minizlib';

export const zlib = () => ({ InflateRaw });
