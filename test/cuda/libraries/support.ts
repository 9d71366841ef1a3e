// Python's GPU libraries. `npm run test:gpu` names those that work; the simulated driver hosts only cuda.core.
import { fileURLToPath } from 'node:url';
import { startPython } from '@strided/python';
import { describe } from 'vitest';
import '../harness.js';

// cuda.core refuses a driver that is older than its own build.
process.env.STRIDED_SIM_VERSION = '13000';

const included = (process.env.STRIDED_TEST_LIBRARIES ?? 'cuda.core').split(',');
export const py = startPython();
const path = fileURLToPath(new URL('libraries.py', import.meta.url));
const libraries = py.getItem(py.import('runpy').run_path(path), 'LIBRARIES');

/** Sets a library up on the GPU. */
export const openLibrary = (name) => py.getItem(libraries, name)();

/** Tests that need the library on a GPU. `define` is called even where they are skipped. */
export function describeLibrary(name, define) {
  if (included.includes(name)) describe(name, define);
  else describe.skip(`${name}, which has no GPU here`, define);
}
