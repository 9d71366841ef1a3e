import { addonLoader } from '../../tsup.addon.js';
import { packageBuilds } from '../../tsup.base.js';

const loader = addonLoader(['strided', '@strided/memoryview', '@strided/buffer']);

export default packageBuilds({ esbuildPlugins: [loader] }, ['bundled']);
