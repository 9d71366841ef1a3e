/** Tells what a file is from its first bytes, so that a wrong one is named for what it is. */

import type { StridedError } from '@strided/layout';
import { malformed } from './errors.js';
import { type ByteSource, bytesAt } from './source.js';
import { latin1 } from './text.js';

/** The formats that are read. */
export type Format = 'npy' | 'npz' | 'safetensors';

const FORMATS: Record<Format, [name: string, opener: string, start: RegExp]> = {
  npy: ['a .npy file', 'loadNpy', /^\x93NUMPY/],
  // biome-ignore-start lint/suspicious/noControlCharactersInRegex: the signatures are binary.
  npz: ['a .npz or other zip archive', 'openNpz', /^PK(\x03\x04|\x05\x06)/],
  safetensors: ['a safetensors file', 'openSafetensors', /^.{4}\0{4}\s*\{/s],
};

const OTHERS: [start: RegExp, what: string][] = [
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
    'it is a Python pickle, which is never loaded; save it as .npy or .safetensors',
  ],
  [/^(\xff\xfe|\xfe\xff)/, 'it is text in UTF-16; save it as UTF-8'],
  [/^GGUF/, 'it is a GGUF file'],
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
    "it is JSON: a server's error, or an index, which is opened by a path that ends in .json",
  ],
  [/^[\t\n\r -~]+$/, 'it is text'],
];

function startOf(source: ByteSource): string {
  return latin1(bytesAt(source, 0, Math.min(source.size, 64), 'its start'));
}

function formatOf(start: string): Format | undefined {
  return (Object.keys(FORMATS) as Format[]).find((format) => FORMATS[format][2].test(start));
}

function unknownFormat(source: ByteSource, start: string, wanted: string): StridedError {
  const short =
    start.length < 10
      ? `it is cut short, at ${start.length} bytes`
      : 'its first bytes are not those of one';
  const [, what = short] = [...OTHERS, ...TEXTS].find(([pattern]) => pattern.test(start)) ?? [];
  return malformed(source.label, 'at byte 0', `this is not ${wanted}: ${what}`);
}

/** Throws if a source that should be text is one of the things that people get in its place. */
export function refuseKnownMistake(source: ByteSource, wanted: string): void {
  const start = startOf(source);
  if (OTHERS.some(([pattern]) => pattern.test(start))) throw unknownFormat(source, start, wanted);
}

/** The format of a source. With `wanted`, any other is an error too. */
export function identify(source: ByteSource, wanted?: Format): Format {
  const start = startOf(source);
  const found = formatOf(start);
  if (found === undefined) {
    throw unknownFormat(
      source,
      start,
      wanted ? FORMATS[wanted][0] : 'a .npy, .npz or safetensors file',
    );
  }
  if (wanted === undefined || found === wanted) return found;
  const [name, opener] = FORMATS[found];
  throw malformed(
    source.label,
    'at byte 0',
    `this is not ${FORMATS[wanted][0]} but ${name}; use ${opener}()`,
  );
}
