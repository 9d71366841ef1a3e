import { packageBuilds } from '../../tsup.base.js';

// These two are small and have no state, and Node takes longer to find a package than to parse it.
export default packageBuilds({ noExternal: ['@strided/cai', '@strided/dlpack'] });
