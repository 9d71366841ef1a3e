// What /videoframe must do with real frames. It runs in a browser.
import { fromVideoFrame } from '@strided/adapters/videoframe';
import { refuses, same } from './checks.mjs';
import { byFormula, drawn, noisy, tinted, yuvFrame } from './frames.mjs';

const HD = { matrix: 'bt709', fullRange: false };
const WHOLE = { height: 6, width: 8 };
const frameOf = (format, colorSpace, settings) =>
  yuvFrame(format, [6, 8], tinted, colorSpace, settings);

const spacesOf = (...matrices) =>
  matrices.flatMap((matrix) => [false, true].map((fullRange) => ({ matrix, fullRange })));

/** Closes the frame before the promise settles. */
function read(frame, options) {
  const reading = fromVideoFrame(frame, options);
  frame.close();
  return reading;
}

function near(view, expected, most, what) {
  const found = view.toTypedArray();
  same(found.length, expected.length);
  const worst = expected.reduce(
    (sofar, each, at) => Math.max(sofar, Math.abs(each - found[at])),
    0,
  );
  if (!(worst <= most)) throw new Error(`${JSON.stringify(what)} is off by ${worst}`);
}

/** Runs `use` while the frames' `copyTo` is what `wrap` makes of it. */
async function withCopyTo(wrap, use) {
  const { copyTo } = VideoFrame.prototype;
  VideoFrame.prototype.copyTo = wrap(copyTo);
  await use().finally(() => Object.assign(VideoFrame.prototype, { copyTo }));
}

/** By name, a check. */
export const videoFrameChecks = {
  async '4:2:0 follows the formula of its matrix and range, at odd sizes and when cropped'() {
    const cases = [
      [[1, 1], { height: 1, width: 1 }],
      [[35, 67], { height: 35, width: 67 }],
      [[16, 48], { x: 6, y: 2, height: 9, width: 37 }],
    ];
    for (const format of ['I420', 'I420A', 'NV12']) {
      for (const space of spacesOf('bt709', 'bt470bg', 'smpte170m')) {
        for (const [size, visibleRect] of cases) {
          const whole = yuvFrame(format, size, noisy, space);
          const view = await read(new VideoFrame(whole, { visibleRect }));
          whole.close();
          same(
            [view.dtype.name, view.shape, view.layout.isContiguousC, view.readonly],
            ['uint8', [visibleRect.height, visibleRect.width, 3], true, false],
          );
          near(view, byFormula(format, visibleRect, noisy, space), 0.7, [format, space, size]);
        }
      }
    }
  },

  async 'every YUV format and matrix has the colours of the formula and of a canvas'() {
    const visibleRect = { x: 2, y: 2, height: 3, width: 5 };
    for (const format of ['I420', 'NV12', 'I422', 'I444', 'I420P10', 'I444P10']) {
      for (const space of spacesOf('bt709', 'smpte170m', 'bt2020-ncl')) {
        const frame = frameOf(format, space, { visibleRect });
        const shown = drawn(frame);
        const view = await read(frame);
        near(view, shown, 3, ['canvas', format, space]);
        near(view, byFormula(format, visibleRect, tinted, space), 3, [format, space]);
      }
    }
  },

  async 'what the browser converts keeps the colours of transparent pixels, and becomes sRGB'() {
    near(await read(frameOf('I444A', HD)), byFormula('I444', WHOLE, tinted, HD), 3, 'I444A');
    const hdr = { matrix: 'bt2020-ncl', fullRange: false, primaries: 'bt2020', transfer: 'hlg' };
    const frame = frameOf('I420P10', hdr);
    const shown = drawn(frame);
    near(await read(frame), shown, 1, hdr);
  },

  async 'four bytes a pixel give the stored colours in the order of RGB'() {
    const bytes = Uint8Array.from({ length: 48 }, (_, at) => at);
    for (const format of ['RGBA', 'RGBX', 'BGRA', 'BGRX']) {
      const whole = new VideoFrame(bytes, { format, codedHeight: 3, codedWidth: 4, timestamp: 0 });
      const view = await read(
        new VideoFrame(whole, { visibleRect: { x: 1, y: 1, height: 2, width: 3 } }),
      );
      whole.close();
      const pixel = (at) => (format[0] === 'R' ? [at, at + 1, at + 2] : [at + 2, at + 1, at]);
      same(view.toArray(), [[20, 24, 28].map(pixel), [36, 40, 44].map(pixel)]);
      same(view.layout.isContiguousC, true);
    }
  },

  async 'a frame with no format is converted by the browser'() {
    const context = new OffscreenCanvas(2, 1).getContext('2d', { colorType: 'float16' });
    context.fillStyle = 'rgb(10, 100, 200)';
    context.fillRect(0, 0, 2, 1);
    const frame = new VideoFrame(context.canvas, { timestamp: 0 });
    same(frame.format, null);
    near(await read(frame), [10, 100, 200, 10, 100, 200], 0, 'float16');
  },

  async "a decoder's frame, whose rows are padded, has the colours that a canvas shows"() {
    const [config, frames] = [{ codec: 'vp8', height: 37, width: 51 }, []];
    const decoder = new VideoDecoder({ output: (frame) => frames.push(frame), error: reportError });
    const encoder = new VideoEncoder({
      output(chunk, { decoderConfig }) {
        decoder.configure(decoderConfig);
        decoder.decode(chunk);
      },
      error: reportError,
    });
    encoder.configure(config);
    const source = yuvFrame('I420', [37, 51], (row, column) => [60 + row + column, 112, 160]);
    encoder.encode(source);
    source.close();
    for (const codec of [encoder, decoder]) await codec.flush().then(() => codec.close());
    const shown = drawn(frames[0]);
    const view = await read(frames[0]);
    same(view.shape, [37, 51, 3]);
    near(view, shown, 3, 'vp8');
  },

  async 'rotation, flip and display size are left to the caller'() {
    const turned = frameOf('I420', HD, { rotation: 90, flip: true });
    const shown = drawn(turned);
    const view = await read(turned);
    near(view, byFormula('I420', WHOLE, tinted, HD), 0.7, 'stored');
    near(view.permuted([1, 0, 2]), shown, 3, 'turned');
    const stretched = frameOf('I444', HD, { rotation: 90, displayWidth: 20, displayHeight: 9 });
    near(await read(stretched), byFormula('I444', WHOLE, tinted, HD), 3, 'stretched');
  },

  async 'a matrix or range that the frame does not state must be assumed'() {
    const assume = { matrix: 'bt601', fullRange: true };
    for (const format of ['I420', 'I444']) {
      for (const space of [{}, { matrix: 'bt709' }, { fullRange: false }]) {
        await refuses(() => read(frameOf(format, space)), 'ERR_ARGUMENT', /null.*assume/);
        const meant = { matrix: 'smpte170m', fullRange: true, ...space };
        const view = await read(frameOf(format, space), { assume });
        near(view, byFormula(format, WHOLE, tinted, meant), 3, [format, space]);
      }
    }
  },

  async 'what the browser would get wrong, or cannot do, is refused'() {
    const gbr = frameOf('I444', { matrix: 'rgb', fullRange: true });
    await refuses(() => read(gbr), 'ERR_UNAVAILABLE', /I444 .* matrix rgb/);
    const ignoringOptions = (copyTo) =>
      function (bytes) {
        return copyTo.call(this, bytes);
      };
    await withCopyTo(ignoringOptions, () =>
      refuses(() => read(frameOf('I444', HD)), 'ERR_UNAVAILABLE', /convert I444.*fromImageData/),
    );
  },

  async "the caller's frame stays open, and those that the call makes are closed"() {
    const used = [];
    const noting = (copyTo) =>
      function (...args) {
        used.push(this);
        return copyTo.apply(this, args);
      };
    const frame = frameOf('I444', {});
    await withCopyTo(noting, () => fromVideoFrame(frame, { assume: HD }));
    same(
      [frame, ...used].map(({ format }) => format),
      ['I444', null, null],
    );
    frame.close();
  },

  async 'a wrong argument rejects, and never throws'() {
    const [frame, closed] = [frameOf('I420', HD), frameOf('I420', HD)];
    closed.close();
    const chunk = new EncodedVideoChunk({ type: 'key', timestamp: 0, data: new Uint8Array(1) });
    for (const [args, code, message] of [
      [[closed], 'ERR_CLOSED', /closed or transferred/],
      ...[undefined, null, chunk, document.createElement('video')].map((value) => [
        [value],
        'ERR_ARGUMENT',
        /^fromVideoFrame takes a VideoFrame/,
      ]),
      [[frame, { copy: false }], 'ERR_ARGUMENT', /unknown option 'copy'/],
      [[frame, { assume: 'bt709' }], 'ERR_ARGUMENT', /object of options/],
      [[frame, { assume: { range: 'full' } }], 'ERR_ARGUMENT', /unknown option 'range'/],
      [[frame, { assume: { matrix: 'hd' } }], 'ERR_ARGUMENT', /'bt709', got "hd"/],
      [[frame, { assume: { fullRange: 1 } }], 'ERR_ARGUMENT', /true or false, got 1/],
    ]) {
      const reading = fromVideoFrame(...args);
      await refuses(() => reading, code, message);
    }
    frame.close();
  },
};
