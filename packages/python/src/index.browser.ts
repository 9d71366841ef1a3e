/** The same names, where Python cannot run. */

import { StridedError } from '@strided/layout';

function refuse(): never {
  const message = 'Python needs a native addon, which a browser cannot load; run this part in Node';
  throw new StridedError('ERR_UNAVAILABLE', message);
}

export { PythonError } from './values/errors.js';
export { refuse as inspectPython, refuse as startPython };
