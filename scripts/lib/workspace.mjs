import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './run.mjs';

/** The package.json in `directory`. */
export function readManifest(directory) {
  return JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
}

/** Writes the package.json in `directory`, as npm formats it. */
export function writeManifest(directory, manifest) {
  writeFileSync(join(directory, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Every `{ directory, manifest }` of a checkout, the root's included, each after those it needs. */
export function workspacePackages(checkout = root) {
  const folders = readdirSync(join(checkout, 'packages'))
    .map((name) => join(checkout, 'packages', name))
    .filter((folder) => existsSync(join(folder, 'package.json')));
  const all = [...folders, checkout].map((directory) => ({
    directory,
    manifest: readManifest(directory),
  }));
  const [seen, ordered] = [new Set(), []];
  const visit = (each) => {
    if (seen.has(each)) return;
    seen.add(each);
    all.filter(({ manifest }) => each.manifest.dependencies?.[manifest.name]).forEach(visit);
    ordered.push(each);
  };
  all.forEach(visit);
  return ordered;
}
