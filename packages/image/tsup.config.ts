import { packageBuilds } from '../../tsup.base.js';

export default packageBuilds();
