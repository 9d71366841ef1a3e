// `npm run release [-- --dry-run] [--no-build]`: builds, checks, and publishes each new version.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { checkTarballs } from './lib/check-tarballs.mjs';
import { fail, outputOf, root, run, step } from './lib/run.mjs';
import { scratchDirectory } from './lib/scratch.mjs';

const args = process.argv.slice(2);
if (args.some((argument) => !['--dry-run', '--no-build'].includes(argument))) {
  fail('Usage: npm run release -- [--dry-run] [--no-build]');
}
// Without the `--`, npm keeps the flag and passes it on as a setting.
const isDryRun = args.includes('--dry-run') || process.env.npm_config_dry_run === 'true';

/** Why what is in the checkout must not be released. */
function obstacles(missing) {
  const pending = readdirSync(join(root, '.changeset')).filter((name) => name.endsWith('.md'));
  return [
    outputOf('git', ['status', '--porcelain']) !== '' && 'Commit or discard your changes.',
    pending.length > 0 && `Apply ${pending.join(', ')} with \`npm run changeset -- version\`.`,
    missing.length > 0 && `Add the addons that the workflow builds: ${missing.join(', ')}.`,
  ].filter(Boolean);
}

function isPublished({ name, version }) {
  const { status, stdout } = spawnSync('npm', ['view', name, 'versions', '--json'], {
    encoding: 'utf8',
    shell: process.platform === 'win32',
  });
  const answer = JSON.parse(stdout || '{}');
  if (status === 0) return [answer].flat().includes(version);
  if (answer.error?.code === 'E404') return false;
  return fail(
    `Could not ask the registry about ${name}: ${answer.error?.summary ?? 'npm failed'}.`,
  );
}

if (!args.includes('--no-build')) build();
// This needs the packages that the build installs.
const { missingAddons, packAll } = await import('./lib/tarballs.mjs');

const found = obstacles(missingAddons());
if (found.length > 0) {
  const list = found.map((obstacle) => `\n- ${obstacle}`).join('');
  if (!isDryRun) fail(`Nothing was published. First:${list}`);
  console.log(`\nA real release would stop here. First:${list}`);
}

const packed = packAll(scratchDirectory());
checkTarballs(packed);

step(isDryRun ? 'Publishing (dry run)' : 'Publishing');
// Each goes after what it depends on, so a release that stops halfway leaves nothing broken.
for (const { manifest, tarball } of packed) {
  const id = `${manifest.name}@${manifest.version}`;
  if (isPublished(manifest)) {
    console.log(`= ${id} is already published`);
    continue;
  }
  const tag = manifest.version.includes('-') ? 'next' : 'latest';
  const flags = ['--access=public', `--tag=${tag}`, `--dry-run=${isDryRun}`, '--loglevel=error'];
  run('npm', ['publish', tarball, ...flags]);
  if (!isDryRun && manifest.os === undefined) run('git', ['tag', id]);
}
console.log(isDryRun ? '\nNothing was published.' : '\nNow run `git push --tags`.');
