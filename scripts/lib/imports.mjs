// Holds each package to the siblings that it may import.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import { workspacePackages } from './workspace.mjs';

const OVER_BUFFER = ['layout', 'native', 'buffer'];
const UNDER_VIEW = [...OVER_BUFFER, 'dlpack', 'cai'];

/** The siblings that each package may import. */
const LAYERS = {
  '@strided/layout': [],
  '@strided/native': [],
  '@strided/buffer': ['layout', 'native'],
  '@strided/dlpack': OVER_BUFFER,
  '@strided/cai': OVER_BUFFER,
  '@strided/cuda': OVER_BUFFER,
  '@strided/memoryview': UNDER_VIEW,
  '@strided/python': [...UNDER_VIEW, 'memoryview'],
  '@strided/adapters': ['layout', 'memoryview'],
  strided: [...UNDER_VIEW, 'memoryview', 'cuda', 'python', 'adapters'],
};

function isForbidden(importer, name) {
  const isSibling = name === 'strided' || name.startsWith('@strided/');
  return isSibling && !LAYERS[importer].includes(name.replace('@strided/', ''));
}

/** What is wrong with `specifier` in `file`, if anything. */
function faultOf({ directory, manifest }, file, specifier) {
  if (specifier.startsWith('.')) {
    const isInside = resolve(dirname(file), specifier).startsWith(join(directory, 'src', sep));
    return isInside ? undefined : 'is outside the package';
  }
  if (isBuiltin(specifier)) {
    return manifest.name === '@strided/layout' ? 'browsers do not have' : undefined;
  }
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
  if (isForbidden(manifest.name, name)) return 'is not below it';
  if (!(name in { ...manifest.dependencies, ...manifest.peerDependencies })) {
    return 'its package.json does not list';
  }
  const isInternal = name.startsWith('@strided/') && specifier !== name;
  return isInternal && manifest.name === '@strided/adapters' ? 'is not public' : undefined;
}

function violationsOf(checkout, each) {
  const { name, dependencies, peerDependencies } = each.manifest;
  if (!(name in LAYERS)) return [`${name} has no layer; give it one in scripts/lib/imports.mjs`];
  const found = Object.keys({ ...dependencies, ...peerDependencies })
    .filter((dependency) => isForbidden(name, dependency))
    .map((dependency) => `${name} depends on ${dependency}, which is not below it`);
  const sources = join(each.directory, 'src');
  for (const entry of readdirSync(sources, { recursive: true })) {
    if (!entry.endsWith('.ts')) continue;
    const file = join(sources, entry);
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8'), true, true)
      .importedFiles) {
      const fault = faultOf(each, file, fileName);
      if (fault) found.push(`${relative(checkout, file)} imports ${fileName}, which ${fault}`);
    }
  }
  return found;
}

/** One sentence for each import or dependency in a checkout that breaks the layering. */
export function importViolations(checkout) {
  return workspacePackages(checkout).flatMap((each) => violationsOf(checkout, each));
}
