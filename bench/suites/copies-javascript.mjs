/** The large copies, by the JavaScript peers. They have no records, so they copy those as bytes. */

import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compile, single } from '../lib/javascript.mjs';

const require = createRequire(import.meta.url);
const ARRAYS = {
  uint8: Uint8Array,
  int16: Int16Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** A new instance of stdlib's loops: ones that have seen other typed arrays run slower. */
function unusedAssign() {
  const entry = require.resolve('@stdlib/ndarray/base/assign');
  for (const file of Object.keys(require.cache)) {
    if (file.startsWith(dirname(entry))) delete require.cache[file];
  }
  return require(entry);
}

/** The nested loops that one would write for this one copy, with its sizes as constants. */
function loopsFor({ shape, strides, offset }) {
  const loops = shape.map((extent, axis) => {
    const start = axis === 0 ? offset : `at${axis - 1}`;
    const [i, at] = [`i${axis}`, `at${axis}`];
    return `for (let ${i} = 0, ${at} = ${start}; ${i} < ${extent}; ${i}++, ${at} += ${strides[axis]})`;
  });
  const body = `dst[to++] = src[at${shape.length - 1}];`;
  return compile(['dst', 'src'], `let to = 0; ${loops.join(' ')} ${body}`);
}

function geometryOf({ dtype, layout }) {
  const { shape, strides, stridesInBytes, sliceOffset, sliceOffsetInBytes, itemsize } = layout;
  if (typeof dtype === 'string') {
    return { dtype, shape: [...shape], strides: [...strides], offset: sliceOffset };
  }
  return {
    dtype: 'uint8',
    shape: [...shape, itemsize],
    strides: [...stridesInBytes, 1],
    offset: sliceOffsetInBytes,
  };
}

/** The entrants ndarray, stdlib and a plain loop. `isRight` looks at `target`. */
export function javaScriptCopies(copy, { source, target }, isRight) {
  const geometry = geometryOf(copy);
  const { dtype, shape, strides, offset } = geometry;
  const Type = ARRAYS[dtype];
  const length = copy.bytes / Type.BYTES_PER_ELEMENT;
  const src = new Type(source.bytes.buffer, 0, copy.sourceBytes / Type.BYTES_PER_ELEMENT);
  const dst = new Type(target.bytes.buffer, 0, length);

  const [ndarray, ops] = [require('ndarray'), require('ndarray-ops')];
  const [Stdlib, assign] = [require('@stdlib/ndarray/base/ctor'), unusedAssign()];
  const loops = loopsFor(geometry);
  const [from, to] = [ndarray(src, shape, strides, offset), ndarray(dst, shape)];
  const pair = [
    new Stdlib(dtype, src, shape, strides, offset, 'row-major'),
    new Stdlib(dtype, dst, shape, to.stride, 0, 'row-major'),
  ];
  return {
    ndarray: [single('ops.assign(dst, src)', () => ops.assign(to, from), isRight)],
    stdlib: [single('base/assign([src, dst])', () => assign(pair), isRight)],
    'JS loop': [single('nested loops', () => loops(dst, src), isRight)],
  };
}
