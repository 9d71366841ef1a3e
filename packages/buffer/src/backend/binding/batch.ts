/** Operations other than a copy, as the lists that `crates/napi/src/batch.rs` reads. */

import type { Batch, Kernels, Launch, Operand, StreamArgument, Take } from '../contract.js';
import { addon, settled } from './addon.js';
import { lengthOfSettings, numbersFor, writeScalarType, writeSettings } from './copy-settings.js';
import { handleOf, lengthOfOperand, writeOperandAt } from './operands.js';

type Encoded = [numbers: Float64Array, arrays: object[], stream: StreamArgument | undefined];

function addOperand([numbers, arrays]: Encoded, at: number, operand: Operand): number {
  if (operand.storage.reference === null) arrays.push(operand.storage.array as object);
  return writeOperandAt(numbers, at, operand);
}

function encodeTake({ dst, src, axis, indices, indexType, isNew, settings }: Take): Encoded {
  const operands = lengthOfOperand(dst) + lengthOfOperand(src) + lengthOfOperand(indices);
  const numbers = numbersFor(operands + 5 + lengthOfSettings(settings));
  const encoded: Encoded = [numbers, [], settings.stream];
  let at = 0;
  for (const operand of [dst, src, indices]) at = addOperand(encoded, at, operand);
  numbers[at++] = axis;
  numbers[at++] = Number(isNew);
  writeSettings(numbers, writeScalarType(numbers, at, indexType), settings);
  return encoded;
}

function encodeBatch({ dst, sources, boxes, axis, settings }: Batch): Encoded {
  const each = 2 * dst.layout.ndim + 2;
  let length = lengthOfOperand(dst) + 3 + boxes.length + 2 * sources.length;
  for (const one of settings) length += lengthOfSettings(one);
  for (let end = each, first = 0; end <= boxes.length; first += boxes[end - 1], end += each)
    length += lengthOfOperand(sources[first]);
  const numbers = numbersFor(length);
  const encoded: Encoded = [numbers, [], settings[0].stream];
  let at = addOperand(encoded, 0, dst);
  numbers[at++] = settings.length;
  for (const one of settings) at = writeSettings(numbers, at, one);
  numbers[at++] = axis;
  numbers[at++] = boxes.length / each;
  for (let part = 0, from = 0; from < boxes.length; ) {
    at = addOperand(encoded, at, sources[part++]);
    for (const end = from + each; from < end; ) numbers[at++] = boxes[from++];
    for (const end = part + boxes[from - 1] - 1; part < end; part++) {
      const { storage, layout } = sources[part];
      if (storage.reference === null) encoded[1].push(storage.array as object);
      numbers[at++] = storage.reference === null ? 0 : handleOf(storage.reference);
      numbers[at++] = storage.base + layout.sliceOffsetInBytes;
    }
  }
  return encoded;
}

function encodeLaunch({ sizes, args, stream }: Launch): Encoded {
  let length = sizes.length + 1;
  for (const { array } of args) length += 3 + (array ? lengthOfOperand(array) : 0);
  const numbers = numbersFor(length);
  const encoded: Encoded = [numbers, [], stream];
  let at = 0;
  for (const size of sizes) numbers[at++] = size;
  numbers[at++] = args.length;
  for (const arg of args) {
    numbers[at++] = Number(arg.array !== undefined);
    if (arg.array === undefined) {
      // As numbers, the bits of a NaN could change.
      const words = wordsOf(numbers);
      for (let word = 0; word < 4; word++)
        words[2 * at + word] = arg.bytes.getInt32(4 * word, true);
      at += 2;
    } else {
      numbers[at++] = Number(arg.isView);
      numbers[at++] = Number(arg.isWritten);
      at = addOperand(encoded, at, arg.array);
    }
  }
  return encoded;
}

let lastWords: [numbers: Float64Array, words: Int32Array] | undefined;

function wordsOf(numbers: Float64Array): Int32Array {
  if (lastWords?.[0] !== numbers) lastWords = [numbers, new Int32Array(numbers.buffer)];
  return lastWords[1];
}

// The operands go along unread, to keep what they keep alive from being collected.
export const take = (job: Take): void => addon.take(...encodeTake(job), job);
export const copyParts = (job: Batch): void => addon.copyParts(...encodeBatch(job), job);

export const takeAsync = (job: Take): Promise<void> => settled(addon.takeAsync(...encodeTake(job)));
export const copyPartsAsync = (job: Batch): Promise<void> =>
  settled(addon.copyPartsAsync(...encodeBatch(job)));

export const kernels: Kernels = {
  launch: (job) => addon.launch(job.kernel, ...encodeLaunch(job), job),
  compare(a, b, type) {
    const numbers = numbersFor(lengthOfOperand(a) + lengthOfOperand(b) + 3);
    const encoded: Encoded = [numbers, [], undefined];
    writeScalarType(numbers, addOperand(encoded, addOperand(encoded, 0, a), b), type);
    return addon.compareOnGpu(numbers, encoded[1], a, b);
  },
};
