/** Names a wrong file for what it is, from its first bytes. */

import type { Steps, StridedError } from '@strided/layout/internal';
import { malformed } from './errors.js';
import { bytesAt, type Input } from './input.js';
import { latin1 } from './text.js';

const OTHERS: [start: RegExp, what: string][] = [
  // biome-ignore-start lint/suspicious/noControlCharactersInRegex: the signatures are binary.
  [/^$/, 'it is empty'],
  [
    /^(\xef\xbb\xbf)?version https:\/\/git-lfs/,
    'it is a Git LFS pointer; fetch the file with `git lfs pull`',
  ],
  [
    /^(\xef\xbb\xbf)?\s*<[!?a-z]/i,
    'it is an HTML or XML page, as a failed download gives; check the address',
  ],
  [/^\x1f\x8b/, 'it is compressed with gzip; unpack it first'],
  [
    /^\x80[\x02-\x05]/,
    'it is a Python pickle that torch.save did not write; save it as .npy or .safetensors',
  ],
  [/^(\xff\xfe|\xfe\xff)/, 'it is text in UTF-16; save it as UTF-8'],
  [/^\x89HDF/, 'it is an HDF5 file'],
  [
    /^\xef\xbf\xbdNUMPY|^\xc2\x93NUMPY/,
    'it is a .npy file that was handled as text, which spoils it; copy it as bytes',
  ],
  // biome-ignore-end lint/suspicious/noControlCharactersInRegex: see above.
];

const TEXTS: typeof OTHERS = [
  [
    /^(\xef\xbb\xbf)?\s*\{[\s"]/,
    "it is JSON: a server's error, or an index, which is opened by a path or a URL that ends in .json",
  ],
  [/^[\t\n\r -~]+$/, 'it is text'],
];

/** The first 64 bytes, as Latin-1. */
export function* startOf(source: Input): Steps<string> {
  return latin1(yield* bytesAt(source, 0, Math.min(source.size, 64), 'its start'));
}

/** The error for a file that has none of the formats. */
export function unknownFormat(source: Input, start: string, wanted: string): StridedError {
  const short =
    start.length < 10
      ? `it is cut short, at ${start.length} bytes`
      : 'its first bytes are not those of one';
  const [, what = short] = [...OTHERS, ...TEXTS].find(([pattern]) => pattern.test(start)) ?? [];
  return malformed(source.label, 'at byte 0', `this is not ${wanted}: ${what}`);
}

/** Throws if a source that should be text is one of the things that people get in its place. */
export function* refuseKnownMistake(source: Input, wanted: string): Steps<void> {
  const start = yield* startOf(source);
  if (OTHERS.some(([pattern]) => pattern.test(start))) throw unknownFormat(source, start, wanted);
}
