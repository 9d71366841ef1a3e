import type { CopySettings, Job } from '@strided/buffer/internal/backend';
import type { Region } from '@strided/buffer/internal/transfer';
import { RESIZE } from '../generated/job.js';
import { regionOfArray } from '../operands.js';
import type { Pieces } from './pieces.js';
import type { Table } from './weights.js';
import { resizeWork } from './work.js';

function regionsOf({ starts, weights, taps }: Table): Region[] {
  return [regionOfArray(starts, [starts.length]), regionOfArray(weights, [starts.length, 2, taps])];
}

/** `dst` has pictures, rows, columns and channels. The settings' scales run along the last. */
export function resizeJob(
  dst: Region,
  { pictures, list: pieces }: Pieces,
  settings: CopySettings,
): Job<Region> {
  const tableRegions = pieces.map(({ tables }) => tables?.flatMap(regionsOf) ?? []);
  return {
    type: RESIZE,
    dst,
    sources: pictures.concat(tableRegions.flat()),
    encode(list) {
      list.operand(dst);
      list.settings(settings);
      list.number(pictures.length);
      for (const picture of pictures) list.operand(picture);
      list.number(pieces.length);
      for (const [at, piece] of pieces.entries()) {
        const { picture, start, shape, isTransposed, isDownFirst, tables } = piece;
        for (const value of [picture, ...start, ...shape, isTransposed, isDownFirst, !!tables])
          list.number(Number(value));
        for (const region of tableRegions[at]) list.operand(region);
      }
    },
    work: () => resizeWork(dst, pictures, pieces, settings),
  };
}
