import { packageBuild } from '../../tsup.base.js';

const parts = ['backend', 'memory', 'transfer', 'exchange', 'api'];
const entry = ['src/index.ts', 'src/internal.ts'];

export default {
  ...packageBuild(entry),
  dts: { entry: [...entry, ...parts.map((part) => `src/${part}/index.ts`)] },
};
