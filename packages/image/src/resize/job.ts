import type { CopySettings, Job } from '@strided/buffer/internal/backend';
import type { Region } from '@strided/buffer/internal/transfer';
import { RESIZE } from '../generated/job.js';
import { regionOfArray } from '../operands.js';
import type { Pieces } from './pieces.js';
import { resizeWork } from './work.js';

/** `dst` has pictures, rows, columns and channels. The settings' scales run along the last. */
export function resizeJob(
  dst: Region,
  { pictures, list: pieces }: Pieces,
  settings: CopySettings,
): Job<Region> {
  return {
    type: RESIZE,
    dst,
    sources: pictures,
    encode(list) {
      list.operand(dst);
      list.settings(settings);
      list.number(pictures.length);
      for (const picture of pictures) list.operand(picture);
      list.number(pieces.length);
      for (const { picture, start, shape, isTransposed, isDownFirst, tables } of pieces) {
        for (const value of [picture, ...start, ...shape, isTransposed, isDownFirst, !!tables])
          list.number(Number(value));
        for (const { starts, weights, taps } of tables ?? []) {
          list.operand(regionOfArray(starts, [starts.length]));
          list.operand(regionOfArray(weights, [starts.length, 2, taps]));
        }
      }
    },
    work: () => resizeWork(dst, pictures, pieces, settings),
  };
}
