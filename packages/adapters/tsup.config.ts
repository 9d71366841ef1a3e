import { packageBuilds } from '../../tsup.base.js';

const [, , inBrowsers] = packageBuilds({ entry: ['src/imagedata.ts'] }, ['browser']);

export default [...packageBuilds({ entry: ['src/*.ts'] }), inBrowsers];
