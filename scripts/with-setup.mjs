// `node scripts/with-setup.mjs <requirements set> <node arguments…>`: sets up, then runs a script.
import { build } from './lib/build.mjs';
import { run } from './lib/run.mjs';
import { requireVenv } from './lib/venv.mjs';

const [set, ...args] = process.argv.slice(2);
build();
run(process.execPath, args, { env: requireVenv(set) });
