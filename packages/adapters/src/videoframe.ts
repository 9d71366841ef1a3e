/**
 * A `VideoFrame` of WebCodecs, from a decoder, a camera or a `<video>`, as RGB.
 *
 * ```ts
 * const picture = await fromVideoFrame(frame); // uint8 [height, width, 3]
 * frame.close();
 * ```
 *
 * @module
 */

import { StridedError } from '@strided/layout';
import type { StridedMemoryView } from '@strided/memoryview';
import { optionsOf, wrongKind } from './common/arguments.js';
import { readByBrowser, readRgb, readYuv } from './videoframe/read.js';
import { type Assumptions, assumptionsOf, routeOf } from './videoframe/route.js';
import type { Frame, VideoFrameLike, VideoFrameOptions } from './videoframe/types.js';

export type { VideoFrameLike, VideoFrameOptions };

function read(frame: Frame, assumed: Assumptions): Promise<StridedMemoryView<'uint8'>> {
  const route = routeOf(frame, assumed);
  if (route.by === 'order') return readRgb(frame, route.channels);
  if (route.by === 'formula') return readYuv(frame, route.options);
  return readByBrowser(frame, route.colorSpace);
}

/**
 * A dense copy of the frame's visible rectangle, as uint8 `[height, width, 3]` of RGB. YUV is
 * converted by the frame's own matrix and range, and alpha is dropped.
 *
 * As in the frame's `copyTo`, its `rotation`, `flip` and display size are not applied. The frame
 * stays yours to close, which you may do as soon as the call returns its promise.
 *
 * @throws Rejects with `ERR_CLOSED` for a closed frame; `ERR_ARGUMENT` for YUV that states no
 * matrix or range, without `assume`; `ERR_UNAVAILABLE` for a format that the browser cannot
 * convert.
 * @example
 * ```ts
 * // In a browser, with a frame from a VideoDecoder or a camera.
 * async function inputOf(frame: VideoFrameLike) {
 *   return resize(await fromVideoFrame(frame), { size: [224, 224] });
 * }
 * ```
 */
export async function fromVideoFrame(
  frame: VideoFrameLike,
  options?: VideoFrameOptions,
): Promise<StridedMemoryView<'uint8'>> {
  const assumed = assumptionsOf(optionsOf(options, { assume: true }).assume);
  const given = frame as Frame;
  // An EncodedVideoChunk and an AudioData have a copyTo too.
  if (typeof given?.copyTo !== 'function' || given.visibleRect === undefined)
    throw wrongKind('fromVideoFrame', 'a VideoFrame, such as new VideoFrame(video)', frame);
  if (given.visibleRect === null) {
    const message = 'this VideoFrame is closed or transferred; call fromVideoFrame before that';
    throw new StridedError('ERR_CLOSED', message);
  }
  let own: Frame | undefined;
  try {
    own = given.clone();
    return await read(own, assumed);
  } catch (cause) {
    if (cause instanceof StridedError) throw cause;
    throw new StridedError(
      'ERR_UNAVAILABLE',
      `this engine cannot read the VideoFrame (${cause}); draw it on a canvas, and use fromImageData`,
      { cause },
    );
  } finally {
    own?.close();
  }
}
