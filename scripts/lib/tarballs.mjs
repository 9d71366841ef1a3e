// Packs the built packages from a staging copy, so the checkout's manifests are never changed.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseTriple } from '@napi-rs/cli';
import { fail, root, run } from './run.mjs';
import { scratchDirectory } from './scratch.mjs';
import { workspacePackages, writeManifest } from './workspace.mjs';

/** What only a checkout, or an install from git, has a use for. */
const CHECKOUT_FIELDS = [
  'bundleDependencies',
  'devDependencies',
  'napi',
  'packageManager',
  'scripts',
  'workspaces',
];

/** Each platform that a package's addon is released for, and where its binary is once built. */
function addonsOf({ directory, manifest }) {
  return (manifest.napi?.targets ?? []).map(parseTriple).map((target) => {
    const file = `${manifest.napi.binaryName}.${target.platformArchABI}.node`;
    const path = join(directory, file);
    return { ...target, name: `${manifest.name}-${target.platformArchABI}`, file, path };
  });
}

/** The addons that a release needs and that are not in the checkout. */
export function missingAddons() {
  return workspacePackages()
    .flatMap(addonsOf)
    .filter(({ path }) => !existsSync(path))
    .map(({ path }) => relative(root, path));
}

/** Provenance holds a package to the repository that built it, so the workflow's own is named. */
function repositoryOf(directory) {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  if (!server || !name) return undefined;
  const folder = relative(root, directory).replaceAll('\\', '/') || undefined;
  return { type: 'git', url: `git+${server}/${name}.git`, directory: folder };
}

function stage(staging, manifest, files) {
  const stem = `${manifest.name.replace('@', '').replace('/', '-')}-${manifest.version}`;
  const directory = join(staging, stem);
  mkdirSync(directory);
  for (const [name, source] of Object.entries(files)) {
    if (!existsSync(source))
      fail(`${relative(root, source)} is missing, and ${manifest.name} ships it.`);
    cpSync(source, join(directory, name), { recursive: true });
  }
  writeManifest(directory, manifest);
  return { manifest, directory, file: `${stem}.tgz` };
}

function stageAddon(staging, parent, addon) {
  const { name, version, license, engines } = parent.manifest;
  const description = `The addon of ${name} for ${addon.platformArchABI}`;
  const manifest = {
    name: addon.name,
    version,
    description,
    license,
    repository: repositoryOf(parent.directory),
    type: 'commonjs',
    main: addon.file,
    files: [addon.file],
    engines,
    os: [addon.platform],
    cpu: [addon.arch],
    libc: addon.abi === 'gnu' ? ['glibc'] : undefined,
  };
  const staged = stage(staging, manifest, {
    [addon.file]: addon.path,
    LICENSE: join(root, 'LICENSE'),
  });
  const readme = `# ${addon.name}\n\n${description}. Install \`${name}\`, which depends on it.\n`;
  writeFileSync(join(staged.directory, 'README.md'), readme);
  return staged;
}

function stagePackage(staging, source) {
  // Only the addons at hand are named: npm would look any other name up in a registry.
  const addons = addonsOf(source)
    .filter(({ path }) => existsSync(path))
    .map((addon) => stageAddon(staging, source, addon));
  const manifest = { ...source.manifest, repository: repositoryOf(source.directory) };
  for (const field of CHECKOUT_FIELDS) delete manifest[field];
  manifest.files = manifest.files.filter((entry) => entry !== '*.node');
  if (addons.length > 0) {
    const pins = addons.map((addon) => [addon.manifest.name, manifest.version]);
    manifest.optionalDependencies = Object.fromEntries(pins);
  }
  const files = [...manifest.files, 'README.md', 'LICENSE'].map((name) => [
    name,
    join(source.directory, name),
  ]);
  return [...addons, stage(staging, manifest, Object.fromEntries(files))];
}

/** Packs what is built into `destination`. Gives each `{ manifest, tarball }`, after those it needs. */
export function packAll(destination) {
  const staging = scratchDirectory();
  const staged = workspacePackages().flatMap((source) => stagePackage(staging, source));
  mkdirSync(destination, { recursive: true });
  const folders = staged.map(({ directory }) => `./${relative(staging, directory)}`);
  // `npm run release --dry-run` leaves that setting in the environment.
  const flags = ['--dry-run=false', '--loglevel=error', '--pack-destination=.'];
  run('npm', ['pack', ...flags, ...folders], {
    cwd: staging,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  return staged.map(({ manifest, file }) => {
    const tarball = join(destination, file);
    cpSync(join(staging, file), tarball);
    return { manifest, tarball };
  });
}
