/** Finds and loads the NVRTC libraries of this machine, each once, and no more of them than are needed. */

import { type Steps, step } from '@strided/layout/internal';
import { driver } from '../driver.js';
import { fs } from './node.js';
import { byName, installedPlaces, namedPlaces, type Place } from './places.js';
import { toolkitHeaders } from './toolkit-headers.js';

/** A loaded NVRTC. */
export interface Compiler {
  readonly place: Place;
  readonly version: readonly [major: number, minor: number];
  /** Such as 90, in ascending order. */
  readonly architectures: readonly number[];
  /** The folders of the toolkit's own headers. */
  readonly headers: readonly string[];
  /** It differs between any two builds, of the library or of those headers. */
  readonly identity: unknown;
}

/** What a search has found. */
export interface Found {
  /** In the order of preference. */
  compilers: Compiler[];
  /** The reason for each file that did not load. */
  failures: string[];
}

/** By their files. */
const loaded: Map<string, Compiler> = /* @__PURE__ */ new Map();

function stampOf(path: string): unknown {
  const facts = fs().statSync(path, { throwIfNoEntry: false });
  return [path, facts?.size, facts?.mtimeMs];
}

/** Whether one of the places has a compiler that fits. */
function* loadUntil(
  fits: (compiler: Compiler) => boolean,
  places: Place[],
  failures: string[],
): Steps<boolean> {
  for (const place of places) {
    const facts = yield* step(
      () => driver().cudaCompilerOpen(place),
      () => driver().cudaCompilerOpenAsync(place),
    );
    if (typeof facts === 'string') {
      if (/[\\/]/.test(place.path)) failures.push(facts);
      continue;
    }
    const { path, version, architectures } = facts;
    const { folders, samples } = toolkitHeaders(path);
    const compiler = {
      place: { path, onlyIfLoaded: false },
      version,
      architectures,
      headers: folders,
      identity: [version, [path, ...samples].map(stampOf)],
    };
    loaded.set(path, compiler);
    if (fits(compiler)) return true;
  }
  return false;
}

/** Loads compilers of these major versions until one fits. Gives all that are loaded by then. */
export function* findCompilers(
  majors: number[],
  fits: (compiler: Compiler) => boolean,
): Steps<Found> {
  const [named, failures] = [process.env.STRIDED_NVRTC, [] as string[]];
  if (![...loaded.values()].some(fits)) {
    const first = named ? namedPlaces(named, majors) : byName(majors, true);
    if (!(yield* loadUntil(fits, first, failures)) && !named)
      yield* loadUntil(fits, yield* installedPlaces(majors), failures);
  }
  return { compilers: [...loaded.values()], failures };
}
