import { packageBuild } from '../../tsup.base.js';

export default packageBuild(['src/index.ts', 'src/internal.ts']);
