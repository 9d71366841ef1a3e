/// <reference path="./header.d.ts" />
/**
 * Presents a program and its headers to NVRTC as files. NVRTC looks for a name in quotes in the folder of
 * the file that includes it, which for a bare name is the working directory. So each lies in a folder that
 * cannot exist, and a `#line` gives it back its own name.
 */

import VIEW_HEADER from '../../include/strided/view.h';
import { paths, system } from './node.js';

/** A program, checked. */
export interface Source {
  readonly text: string;
  readonly headers: readonly (readonly [name: string, text: string])[];
  readonly options: readonly string[];
  readonly checkBounds: boolean;
}

/** The files of the compiler's input. */
interface Files {
  file: string;
  source: string;
  headers: [name: string, text: string][];
}

const QUOTED_INCLUDE = /^([ \t]*#[ \t]*include[ \t]*)"([^"\n]+)"/gm;

/** NVRTC matches a header's name letter for letter, and so would not find `a/b.h` as `"b.h"` from `a/c.h`. */
export function filesOf({ text, headers }: Source): Files {
  const { dirname, join, normalize } = paths().posix;
  const all = [['strided/view.h', VIEW_HEADER], ...headers];
  const pathOf = (index: number | string): string => `${system().devNull}/${index}`;
  const indices = new Map(all.map(([name], index) => [normalize(name), index]));
  const textOf = (name: string, code: string): string =>
    `#line 1 ${JSON.stringify(name)}\n` +
    code.replace(QUOTED_INCLUDE, (line, start, wanted) => {
      const index = indices.get(join(dirname(name), wanted));
      return index === undefined || paths().isAbsolute(wanted)
        ? line
        : `${start}"${pathOf(index)}"`;
    });
  return {
    file: pathOf('program.cu'),
    source: textOf('program.cu', text),
    headers: all.flatMap(([name, code], index): Files['headers'] => [
      [name, `#include "${pathOf(index)}"`],
      [pathOf(index), textOf(name, code)],
    ]),
  };
}
