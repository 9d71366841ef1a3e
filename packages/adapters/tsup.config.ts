import { packageBuilds } from '../../tsup.base.js';

const [, , inBrowsers] = packageBuilds({ entry: ['src/imagedata.ts'] }, ['browser']);

// tsup would copy an optional dependency in.
const external = ['@strided/image'];

export default [...packageBuilds({ entry: ['src/*.ts'], external }), inBrowsers];
