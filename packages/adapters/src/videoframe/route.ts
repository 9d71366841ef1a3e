/** Decides how a frame becomes RGB. */

import type { YuvOptions } from '@strided/image';
import { StridedError } from '@strided/layout';
import { flagOf, optionsOf, wrongKind } from '../common/arguments.js';
import type { ColorSpace, Frame, VideoFrameOptions } from './types.js';

/** The caller's matrix and range, by the names of WebCodecs. */
export type Assumptions = Pick<ColorSpace, 'matrix' | 'fullRange'>;

/** What `fromYuv` must know, beside the size and the planes. */
export type Formula = Pick<YuvOptions, 'format' | 'matrix' | 'fullRange'>;

/** A slice of the stored channels, `fromYuv`, or the browser, with a colour space if the frame lacks its own. */
export type Route =
  | { by: 'order'; channels: string }
  | { by: 'formula'; options: Formula }
  | { by: 'browser'; colorSpace?: ColorSpace };

const CHANNELS: Partial<Record<string, string>> = {
  RGBA: ':3',
  RGBX: ':3',
  BGRA: '2::-1',
  BGRX: '2::-1',
};

const FORMATS: Partial<Record<string, Formula['format']>> = {
  I420: 'I420',
  I420A: 'I420',
  NV12: 'NV12',
};

const MATRICES: Partial<Record<string, Formula['matrix']>> = {
  bt709: 'bt709',
  bt470bg: 'bt601',
  smpte170m: 'bt601',
};

/** Checks the option `assume`. */
export function assumptionsOf(assume: VideoFrameOptions['assume']): Assumptions {
  const given = optionsOf(assume, { matrix: true, fullRange: true });
  const { matrix } = given;
  if (matrix !== undefined && matrix !== 'bt601' && matrix !== 'bt709')
    throw wrongKind('the option matrix', "'bt601' or 'bt709'", matrix);
  return {
    matrix: matrix === 'bt601' ? 'smpte170m' : (matrix ?? null),
    fullRange: flagOf(given, 'fullRange') ?? null,
  };
}

/** Throws where the colours would be a guess, be it the browser's. */
export function routeOf({ format, colorSpace }: Frame, assumed: Assumptions): Route {
  const isStated = colorSpace.matrix !== null && colorSpace.fullRange !== null;
  const stated = `matrix ${colorSpace.matrix} and fullRange ${colorSpace.fullRange}`;
  if (format === null) {
    if (isStated) return { by: 'browser' };
    throw new StridedError(
      'ERR_UNAVAILABLE',
      `a VideoFrame with no format, ${stated} has no known colours; to take the browser's guess, ` +
        'draw it on a canvas, and use fromImageData',
    );
  }
  const channels = CHANNELS[format];
  if (channels) return { by: 'order', channels };

  const matrix = colorSpace.matrix ?? assumed.matrix;
  const fullRange = colorSpace.fullRange ?? assumed.fullRange;
  if (matrix === null || fullRange === null) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `this ${format} VideoFrame has ${stated}, and a guess would shift its colours; say what it ` +
        "holds, as in { assume: { matrix: 'bt709', fullRange: false } }",
    );
  }
  const [ownFormat, ownMatrix] = [FORMATS[format], MATRICES[matrix]];
  if (ownFormat && ownMatrix)
    return { by: 'formula', options: { format: ownFormat, matrix: ownMatrix, fullRange } };
  // Chromium converts planes of G, B and R as if they were BT.601.
  if (!ownMatrix && matrix !== 'bt2020-ncl') {
    throw new StridedError(
      'ERR_UNAVAILABLE',
      `cannot convert an ${format} VideoFrame with the matrix ${matrix}; read its planes with copyTo()`,
    );
  }
  if (isStated) return { by: 'browser' };
  const { primaries, transfer } = colorSpace;
  return { by: 'browser', colorSpace: { matrix, fullRange, primaries, transfer } };
}
