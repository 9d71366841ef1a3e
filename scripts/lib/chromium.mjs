import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** The Chromium that `STRIDED_CHROMIUM` names, or the one on the PATH; `undefined` if there is none. */
export function findChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    NAMES.map((name) => join(folder, name)),
  );
  return process.env.STRIDED_CHROMIUM ?? onPath.find(existsSync);
}
