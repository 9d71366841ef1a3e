/** Finds and loads NVRTC, once. */

import { describe, type Steps, StridedError, step } from '@strided/layout/internal';
import { driver, isAvailable } from '../driver.js';
import { fs } from './node.js';
import { byName, headersBeside, installedPlaces, namedPlaces, type Place } from './places.js';

/** A loaded NVRTC. */
export interface Compiler {
  readonly place: Place;
  readonly version: readonly [major: number, minor: number];
  /** Such as 90, in ascending order. */
  readonly architectures: readonly number[];
  /** The folder of the toolkit's own headers. */
  readonly headers: string | undefined;
  /** It differs between any two builds, of the library or of those headers. */
  readonly identity: unknown;
}

const [OLDEST_MAJOR, NEWEST_MAJOR] = [12, 13];

let found: Compiler | undefined;

/** Newest first. A driver runs no code from a later major version than its own. */
function usableMajors(): number[] {
  const newest = isAvailable() ? driver().cudaDriverVersion()[0] : NEWEST_MAJOR;
  return Array.from({ length: newest - OLDEST_MAJOR + 1 }, (_, back) => newest - back);
}

function stampOf(path: string): unknown {
  const facts = fs().statSync(path, { throwIfNoEntry: false });
  return [path, facts?.size, facts?.mtimeMs];
}

/** The first that loads. `failures` gets the reason for each file that does not. */
function* firstOf(places: Place[], failures: string[]): Steps<Compiler | undefined> {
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
    const headers = headersBeside(path);
    const identity = [version, stampOf(path), headers && stampOf(`${headers}/cuda_fp16.h`)];
    return {
      place: { ...place, path, onlyIfLoaded: false },
      version,
      architectures,
      headers,
      identity,
    };
  }
  return undefined;
}

/** Throws `ERR_UNAVAILABLE`, with the command that installs it, if there is none. */
export function* findCompiler(): Steps<Compiler> {
  if (found !== undefined) return found;
  const [majors, named, failures] = [usableMajors(), process.env.STRIDED_NVRTC, [] as string[]];
  found = named
    ? yield* firstOf(namedPlaces(named, majors), failures)
    : ((yield* firstOf(byName(majors, true), failures)) ??
      (yield* firstOf(yield* installedPlaces(majors), failures)));
  if (found !== undefined) return found;
  const wheel = majors[0] === 12 ? 'nvidia-cuda-nvrtc-cu12' : `"nvidia-cuda-nvrtc==${majors[0]}.*"`;
  const where = named ? `at STRIDED_NVRTC, ${describe(named)}` : 'on this machine';
  throw new StridedError(
    'ERR_UNAVAILABLE',
    `compiling needs NVRTC ${majors.join(' or ')}, and there is none ${where}` +
      `${failures.map((failure) => ` (${failure})`).join('')}; run \`pip install ${wheel}\`, ` +
      `or set STRIDED_NVRTC to the library`,
  );
}
