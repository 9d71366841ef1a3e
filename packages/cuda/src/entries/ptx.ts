/** Finds the kernels in PTX. Whether the rest of it is valid is for the driver to say. */

import { describe, StridedError } from '@strided/layout/internal';
import type { CompiledParameter, Entries } from './entry.js';

const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"[^"\n]*"/g;
const ENTRY = /\.entry\s+([\w$%]+)\s*(?:\(([^()]*)\))?/g;
const TYPE = /\.([bsuf])(8|16|32|64|128)\b/;
const KINDS: Record<string, CompiledParameter['kind']> = { f: 'float', s: 'integer', u: 'integer' };

function parameterOf(declaration: string): CompiledParameter {
  const [, letter, bits] = TYPE.exec(declaration) ?? [];
  if (letter === undefined) {
    throw new StridedError(
      'ERR_FORMAT',
      `cannot read the PTX parameter ${describe(declaration.trim())}`,
    );
  }
  const count = /\[\s*(\w+)\s*\]/.exec(declaration)?.[1];
  const size = Number(bits) / 8;
  return count === undefined ? { size, kind: KINDS[letter] } : { size: size * Number(count) };
}

/** Throws `ERR_FORMAT` for text that is no PTX. */
export function entriesOfPtx(ptx: string): Entries {
  const code = ptx.replace(COMMENT_OR_STRING, ' ');
  if (!/^\s*\.version\s/.test(code) || code.includes('\0')) {
    const message =
      'this is no PTX, which is text that starts with .version; compile CUDA C++ with Program';
    throw new StridedError('ERR_FORMAT', message);
  }
  return new Map(
    Array.from(code.matchAll(ENTRY), ([, symbol, list = '']) => [
      symbol,
      list.trim() === '' ? [] : list.split(',').map(parameterOf),
    ]),
  );
}
