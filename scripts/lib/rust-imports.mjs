// Holds the modules of each Rust crate to imports that run one way.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cyclesOf } from './cycles.mjs';
import { crateOf, pathOf, readCrate } from './rust-modules.mjs';

/**
 * By a crate's folder, the layers of its top-level modules, lowest first. A module imports only from
 * the layers below its own. The items of `lib.rs` are above them all.
 */
const LAYERS = {
  cuda: [
    ['driver', 'lock', 'conversion'],
    ['context', 'capture', 'limits', 'locate', 'lazy'],
    ['device', 'background', 'side'],
    ['event'],
    ['stream'],
    ['raw_memory'],
    ['release', 'pinned'],
    ['memory', 'order'],
    ['allocate', 'operation'],
    ['kernel', 'program'],
    ['copy'],
    ['batch'],
  ],
  python: [
    ['lock'],
    ['interpreter'],
    ['javascript', 'types'],
    ['exchange'],
    ['values'],
    ['calls', 'tensors', 'collection'],
    ['lifecycle', 'bare_calls'],
  ],
};

/**
 * What `name` stands for in `module`: a list, since platforms may differ, of modules if `asModule`,
 * and otherwise of the modules that define such an item. `trail` has the imports being followed.
 */
function lookUp(module, name, asModule, trail) {
  if (asModule) {
    const found = { crate: crateOf(module), self: module, super: module.parent };
    const child = Object.hasOwn(found, name) ? found[name] : module.children.get(name);
    if (child) return [child];
  } else if (module.items.has(name)) return [module];
  const usesOf = (name) => module.uses.filter((use) => use.name === name && !trail.includes(use));
  if (usesOf(name).length > 0) {
    return usesOf(name).flatMap((use) => resolve(module, use.path, asModule, [...trail, use]));
  }
  return usesOf('*').flatMap((glob) =>
    resolve(module, glob.path, true, [...trail, glob]).flatMap((source) =>
      lookUp(source, name, asModule, [...trail, glob]),
    ),
  );
}

/** As `lookUp`, for a path. One that leads out of the crate gives nothing. */
function resolve(module, [name, ...rest], asModule, trail = [], isFirst = true) {
  const modules = lookUp(module, name, true, trail);
  if (rest.length > 0 && modules.length > 0) {
    return modules.flatMap((inner) => resolve(inner, rest, asModule, trail, false));
  }
  if (asModule || module.testModules.has(name)) return modules;
  const definers = lookUp(module, name, false, trail);
  const isKnown = definers.length + modules.length > 0 || module.uses.some((u) => u.name === name);
  // What a macro defines is not among the items.
  return isFirst || isKnown ? definers : [module];
}

/** A `{ from, to, path }` for each path in `from`, or in a module below it, to an item of `to`. */
function importsOf(from) {
  // A re-export, or the import of a module, counts where the code mentions it.
  const imported = from.uses
    .filter(({ isPublic }) => !isPublic)
    .flatMap(({ name, path }) => {
      const modules = resolve(from, path, true);
      if (name === '*' && modules.length > 0) return modules.map((to) => ({ from, to, path }));
      return modules.length > 0 ? [] : resolve(from, path, false).map((to) => ({ from, to, path }));
    });
  const mentioned = from.mentions.flatMap((path) =>
    resolve(from, path, false).map((to) => ({ from, to, path })),
  );
  return [...imported, ...mentioned, ...[...from.children.values()].flatMap(importsOf)];
}

const nameOf = (path) => ['crate', ...path].join('::');

/** An import's two ends, as children of the lowest module that holds both, or as that module. */
function siblingsOf({ from, to }) {
  const [importer, definer] = [pathOf(from), pathOf(to)];
  let level = 0;
  while (level < importer.length && importer[level] === definer[level]) level++;
  return { level, ends: [importer, definer].map((path) => nameOf(path.slice(0, level + 1))) };
}

const describe = ({ from, path }) => `${nameOf(pathOf(from))} imports ${path.join('::')}`;

function cyclesAmong(imports) {
  /** By level, importer and imported: the first import between the two. */
  const levels = [];
  for (const each of imports) {
    const { level, ends } = siblingsOf(each);
    levels[level] ??= new Map();
    const imported = levels[level].get(ends[0]) ?? new Map();
    levels[level].set(ends[0], imported.set(ends[1], imported.get(ends[1]) ?? each));
  }
  return levels.flatMap((edges) => {
    const graph = new Map([...edges].map(([node, imported]) => [node, [...imported.keys()]]));
    return cyclesOf(graph).map((cycle) => {
      const steps = cycle.slice(1).map((node, at) => describe(edges.get(cycle[at]).get(node)));
      return `import cycle: ${cycle.join(' -> ')} (${steps.join('; ')})`;
    });
  });
}

function faultsOfLayers(crate, imports, layers) {
  const listed = layers.flat();
  const unlisted = [...crate.children.keys()].filter((name) => !listed.includes(name));
  const missing = listed.filter((name) => !crate.children.has(name));
  if (unlisted.length + missing.length > 0) {
    return [
      ...unlisted.map(
        (name) => `${name} has no layer; give it one in scripts/lib/rust-imports.mjs`,
      ),
      ...missing.map((name) => `${name} is no module; take it out of scripts/lib/rust-imports.mjs`),
    ];
  }
  const heightOf = (module) =>
    module === crate
      ? layers.length
      : layers.findIndex((layer) => layer.includes(pathOf(module)[0]));
  const faults = new Map();
  for (const each of imports) {
    const { level, ends } = siblingsOf(each);
    const key = [nameOf(pathOf(each.from)), ends[1]].join();
    if (level > 0 || heightOf(each.to) < heightOf(each.from) || faults.has(key)) continue;
    faults.set(key, `${describe(each)}, but ${ends[1]} is not below ${ends[0]}`);
  }
  return [...faults.values()];
}

function violationsOf(file, layers) {
  const crate = readCrate(file);
  const imports = importsOf(crate).filter(({ from, to }) => from !== to);
  return [...(layers ? faultsOfLayers(crate, imports, layers) : []), ...cyclesAmong(imports)];
}

/**
 * One sentence for each import in a checkout's crates that breaks `layers` or makes a cycle. A cycle
 * is among the children of one module, whose own items count as one more child.
 */
export function rustImportViolations(checkout, layers = LAYERS) {
  return readdirSync(join(checkout, 'crates')).flatMap((folder) =>
    ['lib.rs', 'main.rs']
      .map((name) => join(checkout, 'crates', folder, 'src', name))
      .filter(existsSync)
      .flatMap((file) => violationsOf(file, layers[folder]))
      .map((violation) => `crates/${folder}: ${violation}`),
  );
}
