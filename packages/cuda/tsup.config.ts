import { packageBuilds } from '../../tsup.base.js';

// The header is part of the code, so that a bundle of it needs no file.
export default packageBuilds({ loader: { '.h': 'text' } }, ['browser']);
