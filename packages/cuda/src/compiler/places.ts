/** The places where NVRTC may be. */

import type { Cuda } from '@strided/buffer/internal/backend';
import { type Steps, step } from '@strided/layout/internal';
import { defaultPython } from '@strided/native';
import { fs, paths } from './node.js';

/** A library to try. */
export type Place = Parameters<Cuda['cudaCompilerOpen']>[0];

const isWindows = (): boolean => process.platform === 'win32';

function libraryOf(major: number): string {
  return isWindows() ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`;
}

function atFile(path: string): Place {
  return { path, onlyIfLoaded: false };
}

/** The libraries under these folders, by the order of `majors` and then of the folders. */
function inFolders(roots: readonly string[], below: readonly string[], majors: number[]): Place[] {
  const folders = roots.flatMap((root) => below.map((part) => paths().resolve(root, part)));
  const files = majors.flatMap((major) =>
    folders.map((folder) => paths().join(folder, libraryOf(major))),
  );
  return files.filter((file) => fs().existsSync(file)).map(atFile);
}

const IN_TOOLKIT = ['.', 'lib', 'lib64', 'bin', 'bin/x64', 'Library/bin'];

/** What `STRIDED_NVRTC` names: the library, or a folder or toolkit that has it. */
export function namedPlaces(path: string, majors: number[]): Place[] {
  const isFolder = fs().statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? inFolders([path], IN_TOOLKIT, majors) : [atFile(paths().resolve(path))];
}

/** The prefix of the default Python, and then the folders that it imports from. */
function* askPython(): Steps<string[]> {
  const { execFile, spawnSync } = process.getBuiltinModule('node:child_process');
  const args = ['-X', 'utf8', '-c', 'import sys; print(sys.prefix, *sys.path, sep="\\n")'];
  const options = { encoding: 'utf8', timeout: 60_000, windowsHide: true } as const;
  const { executable } = defaultPython();
  const printed = yield* step(
    () => spawnSync(executable, args, options).stdout ?? '',
    () =>
      new Promise<string>((done) => execFile(executable, args, options, (_, text) => done(text))),
  );
  return printed.split(/\r?\n/).filter((line) => paths().isAbsolute(line));
}

/** Names, for the system's loader to look for. */
export function byName(majors: number[], onlyIfLoaded: boolean): Place[] {
  return majors.map((major) => ({ path: libraryOf(major), onlyIfLoaded }));
}

/** Python's wheels, conda, the system and the toolkit, in that order. */
export function* installedPlaces(majors: number[]): Steps<Place[]> {
  const [prefix, ...packages] = yield* askPython();
  const { CONDA_PREFIX, CUDA_HOME, CUDA_PATH } = process.env;
  const inWheel = ['cuda_nvrtc', ...majors.map((major) => `cu${major}`)].flatMap((name) =>
    ['lib', 'bin', 'bin/x86_64'].map((folder) => `nvidia/${name}/${folder}`),
  );
  const under = (...roots: (string | undefined)[]): Place[] =>
    inFolders(
      roots.filter((root): root is string => Boolean(root)),
      IN_TOOLKIT,
      majors,
    );
  return [
    ...inFolders(packages, inWheel, majors),
    ...under(prefix, CONDA_PREFIX),
    ...byName(majors, false),
    ...under(CUDA_HOME, CUDA_PATH, '/usr/local/cuda'),
  ];
}
