import { packageBuilds } from '../../tsup.base.js';

const parts = ['backend', 'memory', 'transfer', 'exchange', 'api'];
const entry = ['src/index.ts', 'src/internal.ts'];
const dts = { entry: [...entry, ...parts.map((part) => `src/${part}/index.ts`)] };

export default packageBuilds({ entry, dts }, ['browser']);
