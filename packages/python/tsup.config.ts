import { addonLoader } from '../../tsup.addon.js';
import { packageBuilds } from '../../tsup.base.js';

export default packageBuilds({ esbuildPlugins: [addonLoader(['strided'])] }, [
  'browser',
  'bundled',
]);
