import { packageBuild } from '../../tsup.base.js';

// These two are small and have no state, and Node takes longer to find a package than to parse it.
export default { ...packageBuild(), noExternal: ['@strided/cai', '@strided/dlpack'] };
