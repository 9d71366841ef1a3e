// `npm run release [-- --dry-run] [--no-build]`: napi-rs publishes the addons, and changesets the rest.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { startLocalRegistry } from './lib/local-registry.mjs';
import { argumentsOf, fail, outputOf, root, run, step } from './lib/run.mjs';
import { scratchDirectory } from './lib/scratch.mjs';
import { readManifest, writeManifest } from './lib/workspace.mjs';

const { values } = argumentsOf('npm run release -- [--dry-run] [--no-build]', {
  'dry-run': { type: 'boolean' },
  'no-build': { type: 'boolean' },
});
// Without the `--`, npm keeps the flag and passes it on as a setting.
const isDryRun = values['dry-run'] || process.env.npm_config_dry_run === 'true';
const { version } = readManifest(root);

/** Why what is in the checkout must not be released. */
function obstacles(missing) {
  const pending = readdirSync(join(root, '.changeset')).filter((name) => name.endsWith('.md'));
  return [
    outputOf('git', ['status', '--porcelain']) !== '' && 'Commit or discard your changes.',
    pending.length > 0 && `Apply ${pending.join(', ')} with \`npm run changeset -- version\`.`,
    missing.length > 0 && `Add the addons that the workflow builds: ${missing.join(', ')}.`,
  ].filter(Boolean);
}

/** Installs the release as a user would, who gets other people's packages from the usual registry. */
function tryInstalling(url) {
  step('Installing from the local registry');
  const cwd = scratchDirectory();
  writeManifest(cwd, { private: true });
  const wanted = [`${url}strided/-/strided-${version}.tgz`, '@strided/adapters'];
  const flags = [`--@strided:registry=${url}`, '--dry-run=false', '--loglevel=error'];
  run('npm', ['install', ...flags, ...wanted], { cwd });
  run('npm', ['ls', '--all', '--parseable'], { cwd });
  run(process.execPath, ['node_modules/strided/lib/cli.js', 'doctor'], { cwd });
}

if (!values['no-build']) build();
// This needs the packages that the build installs.
const { prePublish, releasedAddons, stage } = await import('./lib/staging.mjs');

const addons = releasedAddons();
const found = obstacles(addons.filter(({ path }) => !path).map(({ file }) => file));
if (found.length > 0) {
  const list = found.map((obstacle) => `\n- ${obstacle}`).join('');
  if (!isDryRun) fail(`Nothing was published. First:${list}`);
  console.log(`\nA real release would stop here. First:${list}`);
}

const local = isDryRun ? await startLocalRegistry() : undefined;
const tag = version.includes('-') ? 'next' : 'latest';
const env = { ...local?.env, npm_config_tag: tag };
const staged = stage(
  addons.filter(({ path }) => path),
  { access: 'public', registry: local?.url },
);

// Both commands pass over what is already published, so a release that stopped can be run again.
step(isDryRun ? 'Publishing to a local registry' : 'Publishing');
prePublish(staged, [], env);
run('changeset', ['publish', '--no-git-tag', `--tag=${tag}`], { cwd: staged.workspace, env });

if (isDryRun) {
  tryInstalling(local.url);
  console.log('\nThe dry run passed. Only the local registry had these packages.');
} else {
  run(process.execPath, ['scripts/changeset.mjs', 'tag']);
  console.log('\nNow run `git push --tags`.');
}
