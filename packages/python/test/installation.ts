import { runScenario } from '../../../test/support/child.js';

/** What smoke.mjs says in this environment, having also run `source` in Python. */
export async function smoke(env, { source = '', cwd = undefined } = {}) {
  const options = { env: { STRIDED_PYTHON: '', VIRTUAL_ENV: '', ...env }, cwd, args: [source] };
  return JSON.parse(await runScenario(new URL('smoke.mjs', import.meta.url), options));
}
