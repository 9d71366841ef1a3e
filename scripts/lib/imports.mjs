// Holds packages, and the parts within one, to imports that run one way.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ts from 'typescript';
import { cyclesOf } from './cycles.mjs';
import { workspacePackages } from './workspace.mjs';

const OVER_BUFFER = ['layout', 'buffer'];
const UNDER_VIEW = [...OVER_BUFFER, 'dlpack', 'cai'];

/** The siblings that each package may import. */
const LAYERS = {
  '@strided/layout': [],
  '@strided/native': [],
  '@strided/buffer': ['layout', 'native'],
  '@strided/dlpack': OVER_BUFFER,
  '@strided/cai': OVER_BUFFER,
  '@strided/memoryview': UNDER_VIEW,
  '@strided/cuda': [...OVER_BUFFER, 'native', 'memoryview'],
  '@strided/files': [...OVER_BUFFER, 'memoryview'],
  '@strided/image': [...OVER_BUFFER, 'memoryview'],
  '@strided/python': [...UNDER_VIEW, 'native', 'memoryview'],
  '@strided/adapters': ['layout', 'memoryview', 'image'],
  strided: [...UNDER_VIEW, 'native', 'memoryview', 'cuda', 'files', 'image', 'python', 'adapters'],
};

/** The folders of the packages that have layers, lowest first. Each imports only from those below. */
const PARTS = {
  '@strided/buffer': ['backend', 'memory', 'transfer', 'exchange', 'api'],
  '@strided/python': ['generated', 'addon', 'install', 'values', 'arrays', 'calls', 'proxy'],
};

/** Beside the binding, only these load an addon or ask it about the machine. */
const USERS_OF_NATIVE = [
  'packages/buffer/src/backend/',
  'packages/cuda/src/compiler/cache.ts',
  'packages/cuda/src/compiler/places.ts',
  'packages/python/src/install/choice.ts',
  'packages/python/src/install/load.ts',
  'packages/python/src/install/napi-loader.d.ts',
  'src/doctor/examine.ts',
  'src/environment/',
  'src/types/',
];

function listedBy({ dependencies, peerDependencies }) {
  return { ...dependencies, ...peerDependencies };
}

function isForbidden(importer, name) {
  const isSibling = name === 'strided' || name.startsWith('@strided/');
  return isSibling && !LAYERS[importer].includes(name.replace('@strided/', ''));
}

/** What is wrong with an import between two files of a package that has parts, if anything. */
function faultBetweenParts(name, sources, file, target) {
  const parts = PARTS[name];
  const [[from, ...within], [to, ...rest]] = [file, target].map((path) =>
    relative(sources, path).split(sep),
  );
  if (within.length > 0 && !parts.includes(from))
    return 'is imported from no part that PARTS lists';
  if (from === to || (within.length === 0 && rest.length === 0)) return undefined;
  const isBelow = within.length === 0 || parts.slice(0, parts.indexOf(from)).includes(to);
  if (!isBelow) return 'is not below it';
  // Sibling packages use the parts of this one too, so each has a list of what it offers.
  const isOffered = name !== '@strided/buffer' || rest.join('/') === 'index.js';
  return isOffered ? undefined : `is private to ${to}; import its index`;
}

/** What is wrong with `specifier` in `file`, if anything. */
function faultOf(checkout, { directory, manifest }, file, specifier) {
  if (specifier.startsWith('.')) {
    const [sources, target] = [join(directory, 'src', sep), resolve(dirname(file), specifier)];
    if (target.startsWith(join(directory, 'include', sep))) return undefined;
    if (!target.startsWith(sources)) return 'is outside the package';
    return manifest.name in PARTS
      ? faultBetweenParts(manifest.name, sources, file, target)
      : undefined;
  }
  if (isBuiltin(specifier)) {
    return manifest.name === '@strided/layout' ? 'browsers do not have' : undefined;
  }
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
  if (isForbidden(manifest.name, name)) return 'is not below it';
  if (!(name in listedBy(manifest))) {
    return 'its package.json does not list';
  }
  const path = relative(checkout, file).replaceAll(sep, '/');
  if (name === '@strided/native' && !USERS_OF_NATIVE.some((user) => path.startsWith(user))) {
    return 'only the back end may';
  }
  if (specifier === '@strided/buffer/internal') return 'is for built code; name a part';
  const isInternal = name.startsWith('@strided/') && specifier !== name;
  return isInternal && manifest.name === '@strided/adapters' ? 'is not public' : undefined;
}

function violationsOf(checkout, each) {
  const { name } = each.manifest;
  if (!(name in LAYERS)) return [`${name} has no layer; give it one in scripts/lib/imports.mjs`];
  const found = Object.keys(listedBy(each.manifest))
    .filter((dependency) => isForbidden(name, dependency))
    .map((dependency) => `${name} depends on ${dependency}, which is not below it`);
  const sources = join(each.directory, 'src');
  const graph = new Map();
  for (const entry of readdirSync(sources, { recursive: true }).sort()) {
    if (!entry.endsWith('.ts')) continue;
    const file = join(sources, entry);
    const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'), true, true);
    const specifiers = importedFiles.map(({ fileName }) => fileName);
    for (const specifier of specifiers) {
      const fault = faultOf(checkout, each, file, specifier);
      if (fault) found.push(`${relative(checkout, file)} imports ${specifier}, which ${fault}`);
    }
    const own = specifiers.filter((specifier) => specifier.startsWith('.'));
    graph.set(file, new Set(own.map((path) => resolve(dirname(file), path.replace(/js$/, 'ts')))));
  }
  const named = (cycle) => cycle.map((file) => relative(checkout, file)).join(' -> ');
  return [...found, ...cyclesOf(graph).map((cycle) => `import cycle: ${named(cycle)}`)];
}

/** One sentence for each import or dependency in a checkout that breaks the layering or makes a cycle. */
export function importViolations(checkout) {
  return workspacePackages(checkout).flatMap((each) => violationsOf(checkout, each));
}
