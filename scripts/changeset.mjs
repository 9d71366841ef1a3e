// `npm run changeset [-- arguments]`: changesets, with the root package among those that it versions.
import { fail, root, run, succeeds } from './lib/run.mjs';
import { readManifest, writeManifest } from './lib/workspace.mjs';

const args = process.argv.slice(2);
if (args[0] === 'publish') fail('Use `npm run release`, which also publishes the addons.');

const { workspaces } = readManifest(root);
const setWorkspaces = (list) => writeManifest(root, { ...readManifest(root), workspaces: list });

// changesets sees only workspaces. The root is one just for now, or turbo would build it in a loop.
process.on('SIGINT', () => {});
setWorkspaces(['.', ...workspaces]);
const succeeded = succeeds('changeset', args);
setWorkspaces(workspaces);
if (!succeeded) process.exit(1);

if (args[0] === 'version') {
  run('npm', ['install', '--package-lock-only', '--ignore-scripts', '--loglevel=error']);
}
