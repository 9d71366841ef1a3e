// A workspace of the built packages as they are published, so the checkout's manifests never change.
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { parseTriple } from '@napi-rs/cli';
import { artifacts } from './addons.mjs';
import { fail, root, run } from './run.mjs';
import { scratchDirectory } from './scratch.mjs';
import { workspacePackages, writeManifest } from './workspace.mjs';

/** What only a checkout, or an install from git, has a use for. */
const CHECKOUT_FIELDS = [
  'bundleDependencies',
  'devDependencies',
  'packageManager',
  'scripts',
  'workspaces',
];

/** Every addon that is released. `path` is its binary: the checkout's own, or else one in artifacts/. */
export function releasedAddons() {
  return workspacePackages().flatMap(({ directory, manifest: { name, napi } }) =>
    (napi?.targets ?? []).map((target) => {
      const platform = parseTriple(target).platformArchABI;
      const file = `${napi.binaryName}.${platform}.node`;
      const path = [directory, artifacts].map((folder) => join(folder, file)).find(existsSync);
      return { name, target, platform, file, path };
    }),
  );
}

/** Provenance holds a package to the repository that built it, so the workflow's own is named. */
function repositoryOf(directory) {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  if (!server || !name) return undefined;
  const folder = relative(root, directory).replaceAll('\\', '/') || undefined;
  return { type: 'git', url: `git+${server}/${name}.git`, directory: folder };
}

/** Runs a command of napi-rs in a staged package. */
function napi(cwd, args, env) {
  run('napi', args, { cwd, env, stdio: ['ignore', 'ignore', 'inherit'] });
}

/** Makes a package for each addon under `npm/`, and gives their folders. */
function stageAddons(directory, addons) {
  for (const { path, file } of addons) cpSync(path, join(directory, 'artifacts', file));
  napi(directory, ['create-npm-dirs']);
  napi(directory, ['artifacts']);
  const folders = readdirSync(join(directory, 'npm')).map((name) => join(directory, 'npm', name));
  for (const folder of folders) cpSync(join(root, 'LICENSE'), join(folder, 'LICENSE'));
  return folders;
}

function stagePackage(workspace, source, addons, publishConfig) {
  const directory = join(workspace, 'packages', basename(source.manifest.name));
  mkdirSync(directory, { recursive: true });
  const manifest = {
    ...source.manifest,
    repository: repositoryOf(source.directory),
    publishConfig,
  };
  for (const field of CHECKOUT_FIELDS) delete manifest[field];
  manifest.files = manifest.files.filter((entry) => entry !== '*.node');
  // Only the addons at hand are named: npm would look any other name up in a registry.
  manifest.napi &&= { ...manifest.napi, targets: addons.map(({ target }) => target) };
  for (const name of [...manifest.files, 'README.md', 'LICENSE']) {
    const path = join(source.directory, name);
    if (!existsSync(path))
      fail(`${relative(root, path)} is missing, and ${manifest.name} ships it.`);
    cpSync(path, join(directory, name), { recursive: true });
  }
  writeManifest(directory, manifest);
  return { directory, addonFolders: addons.length > 0 ? stageAddons(directory, addons) : [] };
}

/**
 * Stages every package, with these of {@link releasedAddons}. `napi pre-publish` has yet to name the
 * addons in their packages' manifests.
 */
export function stage(addons, publishConfig = { access: 'public' }) {
  const workspace = scratchDirectory();
  writeManifest(workspace, { name: 'staging', private: true, workspaces: ['packages/*'] });
  for (const name of ['config.json', 'changelog.cjs']) {
    cpSync(join(root, '.changeset', name), join(workspace, '.changeset', name));
  }
  const packages = workspacePackages().map((source) => {
    const own = addons.filter(({ name }) => name === source.manifest.name);
    return stagePackage(workspace, source, own, publishConfig);
  });
  return { workspace, packages };
}

/** `napi pre-publish` for each staged package that has addons. It publishes those, unless told not to. */
export function prePublish({ packages }, flags = [], env = {}) {
  for (const { directory, addonFolders } of packages) {
    if (addonFolders.length > 0) napi(directory, ['pre-publish', '--no-gh-release', ...flags], env);
  }
}
