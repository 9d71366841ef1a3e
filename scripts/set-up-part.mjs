// `node set-up-part.mjs PART start|test|heavy`: one part of lib/set-up.mjs, in a process of its own.
import { compile, installPackages } from './lib/build.mjs';
import { buildQuickAddons, buildScriptsOnly, lacksPackages } from './lib/quick-build.mjs';
import { fail, run } from './lib/run.mjs';
import { prepareVenv } from './lib/venv.mjs';

const [part, command] = process.argv.slice(2);

function withPackages(tasks) {
  installPackages();
  compile(tasks);
}

({
  javascript: () =>
    command === 'start' && lacksPackages()
      ? buildScriptsOnly()
      : withPackages(['build', 'build:root']),
  everything: () => withPackages(),
  addons: buildQuickAddons,
  rustTests: () => run('cargo', ['test', '--workspace', '--no-run']),
  python() {
    const problem = prepareVenv(command);
    if (problem !== null) fail(`${problem}.`);
  },
})[part]();
