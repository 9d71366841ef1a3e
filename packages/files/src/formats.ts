/** The formats that are read, and which of them a file has. */

import type { Steps } from '@strided/layout/internal';
import { malformed } from './errors.js';
import { type Format, isSteps } from './format.js';
import { GGUF } from './gguf/read.js';
import type { Input } from './input.js';
import { startOf, unknownFormat } from './mistakes.js';
import { NPY } from './npy/contents.js';
import { NPZ } from './npz/read.js';
import { SAFETENSORS } from './safetensors/read.js';
import { TORCH } from './torch/read.js';

/** The first that matches a file counts, and so does the first that has a model in a folder. */
export const FORMATS: readonly Format[] = [NPY, SAFETENSORS, TORCH, NPZ, GGUF];

/** The format of a source. With `wanted`, any other is an error too. */
export function* identify(source: Input, wanted?: Format): Steps<Format> {
  const start = yield* startOf(source);
  for (const format of FORMATS) {
    const answer = format.matches(start, source);
    if (!(isSteps(answer) ? yield* answer : answer)) continue;
    if (wanted === undefined || wanted.name === format.name) return wanted ?? format;
    const cause = `this is not ${wanted.name} but ${format.name}; use ${format.opener}()`;
    throw malformed(source.label, 'at byte 0', cause);
  }
  const any = `a ${FORMATS.map(({ endings }) => endings[0]).join(', ')} file`;
  throw unknownFormat(source, start, wanted?.name ?? any.replace(/, (?=[^,]*$)/, ' or '));
}

/** The format that a file's name suggests. It only guides what is read first. */
export function formatNamed(name: string): Format | undefined {
  return FORMATS.find(({ endings }) => endings.some((ending) => name.endsWith(ending)));
}
