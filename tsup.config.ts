import { packageBuild } from './tsup.base.js';

// dist/ holds the tarballs of `npm run pack`, so the root package builds into lib/.
export default { ...packageBuild(['src/index.ts']), outDir: 'lib' };
