import { packageBuilds } from '../../tsup.base.js';

export default packageBuilds({ entry: ['src/index.ts', 'src/internal.ts'] });
