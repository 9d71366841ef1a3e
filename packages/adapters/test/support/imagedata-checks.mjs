// What /imagedata must do with any canvas. It runs in Node and in a browser.
import { fromImageData, toImageData } from '@strided/adapters/imagedata';
import { StridedMemoryView as View } from '@strided/memoryview';
import { refuses, same } from './checks.mjs';

const counting = (...shape) =>
  View.fromTypedArray(
    Uint8Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => at + 1),
    { shape },
  );

/** By name, a check of a 2D context, which is at least 3 by 2. */
export const imageDataChecks = {
  'what was drawn is viewed in place, as rows of RGBA'(context) {
    context.fillStyle = 'rgb(1, 2, 3)';
    context.fillRect(2, 1, 1, 1);
    const image = context.getImageData(0, 0, 3, 2);
    const [view, copy] = [
      fromImageData(image, { copy: false }),
      fromImageData(image, { copy: true }),
    ];
    same(
      [view.dtype.name, view.shape, view.sliced(1, 2).toArray()],
      ['uint8', [2, 3, 4], [1, 2, 3, 255]],
    );
    view.sliced('..., 3').fill(255);
    view.set([0, 1, 0], 9);
    context.putImageData(image, 0, 0);
    same([context.getImageData(1, 0, 1, 1).data[0], copy.get(0, 1, 0)], [9, 0]);
  },

  'RGBA is shared, and outlives its view'(context) {
    const owner = View.zeros([3, 3, 4], 'uint8').fill(255);
    const image = toImageData(owner.sliced('1:'), { copy: false });
    owner.set([2, 2, 1], 7);
    owner.close();
    context.putImageData(image, 0, 0);
    same(
      [image.width, image.height, ...context.getImageData(2, 1, 1, 1).data],
      [3, 2, 255, 7, 255, 255],
    );
  },

  'flipped RGB and grey are drawn opaque'(context) {
    for (const [view, corner] of [
      [counting(2, 3, 3).sliced('::-1, ::-1'), [16, 17, 18, 255]],
      [counting(2, 3), [1, 1, 1, 255]],
      [counting(2, 3, 1), [1, 1, 1, 255]],
    ]) {
      context.putImageData(toImageData(view), 0, 0);
      same([...context.getImageData(0, 0, 1, 1).data], corner);
    }
    same([...toImageData(counting(1, 2, 2)).data], [1, 1, 1, 2, 3, 3, 3, 4]);
  },

  'dense RGB of any size and offset keeps every colour'() {
    for (const view of [counting(1, 1, 3), counting(3, 2, 3).sliced('1:'), counting(40, 50, 3)]) {
      const pixels = view.toArray().flat();
      same(
        [...toImageData(view).data],
        pixels.flatMap((rgb) => [...rgb, 255]),
      );
    }
  },

  'a colour space labels the values, and the canvas converts them'(context) {
    const view = View.fromTypedArray(Uint8Array.of(200, 100, 50, 255), { shape: [1, 1, 4] });
    const image = toImageData(view, { colorSpace: 'display-p3', copy: false });
    same([image.colorSpace, toImageData(view).colorSpace], ['display-p3', 'srgb']);
    same(fromImageData(image).toArray(), [[[200, 100, 50, 255]]]);
    context.putImageData(image, 0, 0);
    same([...context.getImageData(0, 0, 1, 1).data], [215, 93, 31, 255]);
  },

  async 'a colour space or a float16 that the engine refuses or ignores is an error'(context) {
    const [bytes, halves] = [counting(1, 1), View.zeros([1, 1], 'float16')];
    const labelled = (colorSpace) => () => toImageData(bytes, { colorSpace });
    await refuses(labelled('adobe-rgb'), 'ERR_UNAVAILABLE', /no colorSpace "adobe-rgb"/);
    await refuses(labelled(3), 'ERR_ARGUMENT', /colorSpace takes a name.*got 3/);
    await refuses(() => toImageData(bytes, { colourSpace: 'srgb' }), 'ERR_ARGUMENT', /colorSpace/);

    const own = globalThis.ImageData;
    const Real = context.getImageData(0, 0, 1, 1).constructor;
    globalThis.ImageData = class extends Real {
      constructor(data, width, height) {
        super(...[data, width, height]);
      }
    };
    try {
      await refuses(labelled('display-p3'), 'ERR_UNAVAILABLE', /no colorSpace "display-p3"/);
      await refuses(() => toImageData(halves), 'ERR_UNAVAILABLE', /"rgba-float16".*scale: 255/);
      same([...labelled('srgb')().data], [1, 1, 1, 255]);
    } finally {
      globalThis.ImageData = own;
    }
  },

  async 'float16 is shared and drawn, where the engine has a Float16Array'(context) {
    const view = View.fromArray([[[1, 0.2, 0, 1]]], 'float16');
    if (globalThis.Float16Array === undefined)
      return refuses(() => toImageData(view), 'ERR_UNAVAILABLE', /"rgba-float16"/);
    const image = toImageData(view, { copy: false });
    view.set([0, 0, 2], 0.6);
    context.putImageData(image, 0, 0);
    same(
      [image.pixelFormat, ...context.getImageData(0, 0, 1, 1).data],
      ['rgba-float16', 255, 51, 153, 255],
    );
    same(fromImageData(image).toJSON(), view.toJSON());
    same(toImageData(view, { colorSpace: 'display-p3' }).colorSpace, 'display-p3');

    const shifted = View.fromTypedArray(new Uint8Array(49)).sliced('1:').view({ dtype: 'float16' });
    const kinds = [View.empty([24], 'float16'), View.empty([24], '>f2'), shifted];
    const rgba = [
      ([a]) => [a, a, a, 1],
      ([a, b]) => [a, a, a, b],
      (rgb) => [...rgb, 1],
      (all) => all,
    ];
    for (const kind of kinds) {
      kind.copyFrom(counting(24), { cast: true, scale: 1 / 8 });
      for (const [at, expand] of rgba.entries()) {
        const dense = kind.reshaped([2, -1, at + 1]);
        for (const picture of [dense, dense.sliced('1:'), dense.sliced(':, ::-1')])
          same([...toImageData(picture).data], picture.toArray().flat().flatMap(expand));
      }
    }
  },

  async 'memory that an ImageData cannot hold is copied, unless that is forbidden'() {
    for (const buffer of [new SharedArrayBuffer(4), new ArrayBuffer(4, { maxByteLength: 8 })]) {
      const view = View.fromTypedArray(new Uint8Array(buffer).fill(5), { shape: [1, 1, 4] });
      same([...toImageData(view).data], [5, 5, 5, 5]);
      await refuses(
        () => toImageData(view, { copy: false }),
        'ERR_ARGUMENT',
        /shared or resizable/,
      );
    }
    await refuses(
      () => toImageData(counting(2, 3, 3), { copy: false }),
      'ERR_LAYOUT',
      /4 channels/,
    );
  },

  async 'what is no picture is refused, with the remedy'(context) {
    await refuses(() => toImageData(View.zeros([2, 2, 4], 'float32')), 'ERR_DTYPE', /scale: 255/);
    await refuses(() => toImageData(counting(3, 8, 8)), 'ERR_LAYOUT', /permuted\(\[1, 2, 0]\)/);
    await refuses(() => toImageData(View.zeros([0, 2, 4], 'uint8')), 'ERR_LAYOUT', /one pixel/);
    for (const value of [undefined, context, context.canvas, new Uint8Array(4)]) {
      await refuses(
        () => fromImageData(value),
        'ERR_ARGUMENT',
        /^fromImageData takes an ImageData/,
      );
    }
    const short = { data: new Uint8ClampedArray(4), width: 2, height: 2 };
    await refuses(() => fromImageData(short), 'ERR_BOUNDS', /outside/);
  },
};
