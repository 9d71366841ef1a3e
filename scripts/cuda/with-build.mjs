// `node with-build.mjs <node arguments…>`: builds, then runs a script. It leaves the choice of Python
// alone, since the one that has the GPU libraries is the user's.
import { build } from '../lib/build.mjs';
import { run } from '../lib/run.mjs';

build();
run(process.execPath, process.argv.slice(2));
