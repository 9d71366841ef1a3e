/** Operations of more than two operands, as the lists that `crates/napi/src/batch.rs` reads. */

import type { Batch, Operand, StreamArgument, Take } from '../contract.js';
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

// The operands go along unread, to keep what they keep alive from being collected.
export const take = (job: Take): void => addon.take(...encodeTake(job), job);
export const copyParts = (job: Batch): void => addon.copyParts(...encodeBatch(job), job);

export const takeAsync = (job: Take): Promise<void> => settled(addon.takeAsync(...encodeTake(job)));
export const copyPartsAsync = (job: Batch): Promise<void> =>
  settled(addon.copyPartsAsync(...encodeBatch(job)));
