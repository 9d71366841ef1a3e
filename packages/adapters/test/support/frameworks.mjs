// Each real framework behind one face: make a 2x3 array, read it all, and write its first element.
import { createRequire } from 'node:module';
import * as transformers from '@huggingface/transformers';
import { fromArrow, toArrow } from '@strided/adapters/arrow';
import { fromNdarray, toNdarray } from '@strided/adapters/ndarray';
import { fromOrt, toOrt } from '@strided/adapters/onnxruntime';
import { fromSharp, toSharp } from '@strided/adapters/sharp';
import { fromStdlib, toStdlib } from '@strided/adapters/stdlib';
import { fromTfjs, toTfjs } from '@strided/adapters/tfjs';
import { fromTransformers, toTransformers } from '@strided/adapters/transformers';
import { fromZarrita, toZarrita } from '@strided/adapters/zarrita';
import '@tensorflow/tfjs-backend-cpu';
import * as tf from '@tensorflow/tfjs-core';
import * as arrow from 'apache-arrow';
import ndarray from 'ndarray';
import * as ort from 'onnxruntime-node';
import sharp from 'sharp';
import * as zarr from 'zarrita';

const require = createRequire(import.meta.url);
const stdlibArray = require('@stdlib/ndarray/ctor');
const stdlibBuffers = require('@stdlib/ndarray/base/buffer-ctors');
const Complex = require('@stdlib/complex/float64/ctor');

tf.env().set('PROD', true);

const ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: globalThis.Float16Array,
  float32: Float32Array,
  float64: Float64Array,
};

const element = (name, value) => (name.endsWith('int64') ? BigInt(value) : value);
const typed = (name, values) => ARRAYS[name]?.from(values, (value) => element(name, value));
const like = (data, value) => (typeof data[0] === 'bigint' ? BigInt(value) : value);
const bits = (values) => Uint16Array.from(values, arrow.util.float64ToUint16);

/** Every index of a shape, in C order. */
function indices(shape) {
  const extend = (heads, extent) =>
    heads.flatMap((head) => Array.from({ length: extent }, (_, at) => [...head, at]));
  return shape.reduce(extend, [[]]);
}

const readByIndex = (array) => indices(array.shape).map((index) => array.get(...index));

function onnx(Tensor) {
  return {
    make(name, values) {
      if (name === 'float16') return new Tensor(name, bits(values), [2, 3]);
      const data = typed(name === 'bool' ? 'uint8' : name, values);
      return data && new Tensor(name, data, [2, 3]);
    },
    read({ type, data }) {
      const isBits = type === 'float16' && data instanceof Uint16Array;
      return isBits ? Array.from(data, arrow.util.uint16ToFloat64) : [...data];
    },
    zero: ({ data }) => data.fill(like(data, 0), 0, 1),
    dispose: (tensor) => tensor.dispose(),
  };
}

const DEPTHS = {
  int8: 'char',
  int16: 'short',
  int32: 'int',
  uint8: 'uchar',
  uint16: 'ushort',
  uint32: 'uint',
  float32: 'float',
  float64: 'double',
};

const ARROW = { ...arrow };
const unnest = (value) => (value instanceof arrow.Vector ? [...value].flatMap(unnest) : [value]);

/** The adapters, by what follows `to` and `from` in their names. `make` gives nothing for a dtype that the framework lacks. */
export const frameworks = {
  Ort: { to: toOrt, from: fromOrt, ...onnx(ort.Tensor) },
  Transformers: { to: toTransformers, from: fromTransformers, ...onnx(transformers.Tensor) },
  Tfjs: {
    to: toTfjs,
    from: fromTfjs,
    make(name, values) {
      if (name === 'complex64') return tf.complex(tf.tensor(values, [2, 3]), tf.zeros([2, 3]));
      if (['bool', 'int32', 'float32'].includes(name)) return tf.tensor(values, [2, 3], name);
    },
    read: (tensor) => [...(tensor.dtype === 'complex64' ? tf.real(tensor) : tensor).dataSync()],
    dispose: (tensor) => tensor.dispose(),
  },
  Sharp: {
    to: toSharp,
    from: fromSharp,
    make(name, values) {
      const image = sharp(Uint8Array.from(values), { raw: { height: 2, width: 3, channels: 1 } });
      const depth = DEPTHS[name];
      return depth && image.greyscale().raw({ depth }).toBuffer({ resolveWithObject: true });
    },
    async read(image) {
      const { data, info } = image.info ? image : await image.toBuffer({ resolveWithObject: true });
      const name = Object.keys(DEPTHS).find((key) => DEPTHS[key] === info.depth);
      return [...new ARRAYS[name](Uint8Array.from(data).buffer)];
    },
  },
  Arrow: {
    to: toArrow,
    from: fromArrow,
    make(name, values) {
      if (name !== 'bool' && !(name in ARRAYS)) return undefined;
      const item = new arrow.Field('item', new ARROW[name[0].toUpperCase() + name.slice(1)]());
      const all = values.map((value) => element(name, value));
      return arrow.vectorFromArray(
        [all.slice(0, 3), all.slice(3)],
        new arrow.FixedSizeList(3, item),
      );
    },
    read: unnest,
    zero: (vector) => vector.get(0).set(0, like(unnest(vector), 0)),
  },
  Ndarray: {
    to: toNdarray,
    from: fromNdarray,
    make: (name, values) => ARRAYS[name] && ndarray(typed(name, values), [2, 3]),
    read: readByIndex,
    zero: (array) => array.set(0, 0, like(array.data, 0)),
  },
  Stdlib: {
    to: toStdlib,
    from: fromStdlib,
    make(name, values) {
      const Type = /^(complex(32)|float16)$/.test(name) ? ARRAYS[name] : stdlibBuffers(name);
      if (!Type) return undefined;
      const parts = name.startsWith('complex') ? values.flatMap((value) => [value, 0]) : values;
      return stdlibArray(name, new Type(parts), [2, 3], [3, 1], 0, 'row-major');
    },
    read: (array) => readByIndex(array).map((value) => value.re ?? value),
    zero: (array) => array.set(0, 0, /complex/.test(array.dtype) ? new Complex(0, 0) : 0),
  },
  Zarrita: {
    to: toZarrita,
    from: fromZarrita,
    make(name, values) {
      const data = name === 'bool' ? new zarr.BoolArray(values) : typed(name, values);
      return data && { data, shape: [2, 3], stride: [3, 1] };
    },
    read({ data, shape, stride }) {
      const all = [...data];
      const offsetOf = (index) => index.reduce((sum, at, axis) => sum + at * stride[axis], 0);
      return indices(shape).map((index) => all[offsetOf(index)]);
    },
    zero: ({ data }) =>
      data instanceof zarr.BoolArray ? data.set(0, false) : data.fill(like(data, 0), 0, 1),
  },
};

/** What a framework reads in its own array, as plain numbers in C order. */
export async function numbersIn(framework, array) {
  return (await framework.read(array)).map(Number);
}
