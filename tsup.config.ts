import { packageBuild } from './tsup.base.js';

export default {
  ...packageBuild(),
  entry: { index: 'src/index.ts', cli: 'src/cli.ts', 'start-python': 'src/doctor/start-python.ts' },
  dts: { entry: 'src/index.ts' },
  // dist/ holds the tarballs of `npm run pack`.
  outDir: 'lib',
};
