import { packageBuilds } from './tsup.base.js';

// dist/ holds the tarballs of `npm run pack`.
const [modules, commonJs] = packageBuilds({ outDir: 'lib' });
const entry = {
  index: 'src/index.ts',
  cli: 'src/cli.ts',
  'start-python': 'src/doctor/start-python.ts',
};

export default [
  { ...modules, entry, dts: { entry: 'src/index.ts' }, publicDir: 'src/types/python' },
  commonJs,
];
