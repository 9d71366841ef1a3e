// `npm run generate`: rewrites the TypeScript that is generated from the Rust.
import { compile, installPackages, requireToolchains } from './lib/build.mjs';
import { generate, staleFiles, versionProblem, writeFiles } from './lib/generate.mjs';
import { fail } from './lib/run.mjs';

requireToolchains();
installPackages();
compile(['build:addon']);
const generated = generate();
const problem = versionProblem(generated);
if (problem !== undefined) fail(problem);
const stale = staleFiles(generated);
writeFiles(stale);
console.log(stale.map(([path]) => `Wrote ${path}`).join('\n') || 'Nothing has changed.');
