import { packageBuilds } from '../../tsup.base.js';

const parts = ['backend', 'memory', 'transfer', 'exchange', 'api'];
const entry = ['src/index.ts', 'src/internal.ts'];
const dts = { entry: [...entry, ...parts.map((part) => `src/${part}/index.ts`)] };

/**
 * The JavaScript back end, for `src/backend/without-addon.ts`. It is a function that is handed its one
 * import, since a `require` of its own could give it a second instance of `@strided/layout`.
 */
const [, javaScript] = packageBuilds({
  entry: { javascript: 'src/backend/javascript/backend.ts' },
  banner: { js: "'use strict';\nmodule.exports = (require) => {\nconst module = {};" },
  footer: { js: 'return module.exports;\n};' },
});

export default [...packageBuilds({ entry, dts }, ['browser', 'bundled']), javaScript];
