// Seeded work for any build of Strided, in Node or in a browser. Each case gives a line that tells all
// of its memory afterwards, or its error, so two back ends agree bit for bit if their lines do.

export const REAL_DTYPES = [
  'bool',
  ...[8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`]),
  ...['e3m4', 'e4m3', 'e4m3b11fnuz', 'e4m3fn', 'e4m3fnuz', 'e5m2', 'e5m2fnuz', 'e8m0fnu'].map(
    (format) => `float8_${format}`,
  ),
  ...['float16', 'bfloat16', 'float32', 'float64'],
  ...['>i2', '>u2', '>i4', '>u4', '>i8', '>u8', '>f2', '>f4', '>f8'],
];
const COMPLEX = ['complex32', 'bcomplex32', 'complex64', 'complex128', '>c8'];
const PADDED = {
  fields: [
    { name: 'a', dtype: 'int16' },
    { name: 'b', dtype: '|V3', offset: 4 },
  ],
  itemsize: 9,
};
/** Those that WebAssembly converts. */
export const KERNEL_DTYPES = REAL_DTYPES.filter((name) => !/^>|float8/.test(name));
const ITEMS = [1, 1, 2, 3, 4, 4, 5, 7, 8, 12, 17, 300].map((size) => `|V${size}`).concat([PADDED]);

export function digestOf(bytes) {
  let hash = bytes.length;
  for (let at = 0; at < bytes.length; at++)
    hash = Math.imul(hash ^ bytes[at], 0x01000193) ^ (hash >>> 15);
  return hash;
}

/** One case's choices, and the memory of the arrays that it has made. */
class Case {
  memories = [];

  constructor(strided, d) {
    Object.assign(this, { strided, d, View: strided.StridedMemoryView });
  }

  /** Mostly small, sometimes empty, and sometimes of many tiles. */
  shape(least = 0) {
    const { d } = this;
    const ndim = d.between(least, 4);
    if (!d.oneIn(8)) return d.list(ndim, () => (d.oneIn(25) ? 0 : d.between(1, 9)));
    const short = d.oneIn(2) ? [d.between(2, 4)] : [];
    const most = Math.floor((60_000 / (short[0] ?? 1)) ** (1 / Math.max(ndim, 1)));
    return d.shuffled([...d.list(ndim, () => d.between(most >> 1, most)), ...short]);
  }

  /** Random bits, or with `isSmall`, bytes from 0 to 3 that are mostly 0. */
  bytes(size, isSmall, buffer = new ArrayBuffer(size)) {
    const bytes = new Uint8Array(buffer, 0, size);
    let state = this.d.between(1, 2 ** 30);
    for (let at = 0; at < size; at++) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      bytes[at] = isSmall ? (state & 0x300 ? 0 : state & 3) : state;
    }
    this.memories.push(bytes);
    return bytes;
  }

  /** Dense, or else permuted, stepped, reversed and unaligned. It lies in `bytes` if they are enough. */
  array(shape, dtype, bytes) {
    const { d, strided } = this;
    const { itemsize } = strided.dtype(dtype);
    const isDense = d.oneIn(3);
    const steps = shape.map(() => (isDense ? 1 : d.pick([1, 1, 1, -1, 2])));
    const order = isDense ? 'C' : d.shuffled([...shape.keys()]);
    const whole = shape.map((extent, axis) => extent * Math.abs(steps[axis]));
    const { strides, volume } = strided.StridedLayout.dense(whole, itemsize, order);
    const byteOffset = d.between(0, 9);
    const size = byteOffset + volume * itemsize;
    const memory = bytes?.length >= size ? bytes : this.bytes(size + 3, d.oneIn(4));
    const view = this.View.fromTypedArray(memory, { dtype, shape: whole, strides, byteOffset });
    return view.sliced(...steps.map((step) => `::${step}`));
  }

  /** A crop of a larger array, with its axes in `order`, in any kind of buffer. Few are stepped. */
  crop(shape, dtype, order) {
    const { d, strided } = this;
    const { itemsize } = strided.dtype(dtype);
    const steps = shape.map(() => (d.oneIn(5) ? d.pick([-1, -1, 2, -3]) : 1));
    const margins = shape.map(() => (d.oneIn(5) ? d.pick([1, 1, 3]) : 0));
    const whole = shape.map((extent, axis) => extent * Math.abs(steps[axis]) + margins[axis]);
    const { strides, volume } = strided.StridedLayout.dense(whole, itemsize, order);
    const byteOffset = d.pick([0, 0, 3, 8]);
    const size = byteOffset + volume * itemsize;
    const buffer = d.pick([
      () => new SharedArrayBuffer(size),
      () => new ArrayBuffer(size, { maxByteLength: 2 * size }),
      ...d.list(4, () => () => new ArrayBuffer(size)),
    ])();
    const memory = this.bytes(size, false, buffer);
    return this.View.fromTypedArray(memory, { dtype, shape: whole, strides, byteOffset })
      .sliced(...margins.map((margin) => `${margin}:`))
      .sliced(...steps.map((step) => `::${step}`));
  }

  /** The same as `array`, often in the memory of the array before it. */
  neighbour(shape, dtype) {
    return this.array(shape, dtype, this.d.oneIn(4) ? this.memories.at(-1) : undefined);
  }

  /** A source's dtype, a destination's, and the options of a copy to `shape`. */
  conversion(shape, isPlain = this.d.oneIn(2)) {
    const { d } = this;
    if (isPlain) {
      const dtype = d.pick(shape.some((extent) => extent > 9) ? ITEMS.slice(0, -2) : ITEMS);
      return [dtype, dtype, {}];
    }
    if (d.oneIn(12)) return [d.pick(COMPLEX), d.pick(COMPLEX), {}];
    const from = d.oneIn(3) ? 'uint8' : d.pick(REAL_DTYPES);
    const to = d.oneIn(3) ? 'float32' : d.pick(REAL_DTYPES);
    const options = { round: d.pick(['nearest', 'truncate']) };
    if (d.oneIn(3)) return [from, to, options];
    const factor = () => d.between(-300, 300) / d.pick([1, 2, 7, 255]);
    const axis =
      shape.length > 0 ? shape.indexOf(d.oneIn(2) ? Math.min(...shape) : d.pick(shape)) : undefined;
    const factors = () => (shape[axis] > 0 && !d.oneIn(3) ? d.list(shape[axis], factor) : factor());
    return [
      from,
      to,
      { ...options, scale: factors(), bias: d.oneIn(4) ? undefined : factors(), axis },
    ];
  }

  /** The options of a batch whose result has `shape`. */
  into(shape, dtype, { axis, ...options }) {
    const where = this.d.oneIn(2) ? { out: this.neighbour(shape, dtype) } : { dtype };
    return { ...options, scaleAxis: axis, ...where };
  }

  /** The name of a method, or of its async twin. */
  either(name) {
    return this.d.oneIn(4) ? `${name}Async` : name;
  }
}

function copying(c, isPlain) {
  const { d } = c;
  const shape = c.shape();
  const [from, to, options] = c.conversion(shape, isPlain);
  const isBroadcast = d.oneIn(4);
  const own = shape.map((extent) =>
    isBroadcast && d.oneIn(2) ? 1 : extent + Number(d.oneIn(150)),
  );
  const src = c.array(isBroadcast && d.oneIn(2) ? own.slice(1) : own, from);
  if (!isBroadcast && d.oneIn(4))
    return src[c.either('copy')]({ ...options, dtype: to, order: d.pick(['C', 'F', 'K']) });
  return c.neighbour(shape, to)[c.either('copyFrom')](src, { ...options, cast: true });
}

/** By name, a function that does one case's work, and gives the array that it wrote. */
const KINDS = {
  copies: (c) => copying(c, true),
  casts: (c) => copying(c, false),
  pictures(c) {
    const { d } = c;
    const [height, width, channels] = [d.between(50, 200), d.between(45, 260), d.pick([3, 3, 4])];
    const bytes = c.bytes(height * width * channels);
    const pixels = c.View.fromTypedArray(bytes, { shape: [height, width, channels] })
      .sliced(
        d.pick([':', '::-1', '3:']),
        d.pick([':', '::-1', ':-5']),
        d.pick([':3', '2::-1', '-3:', ':', '1:3']),
      )
      .permuted([2, 0, 1]);
    const factors = () =>
      d.oneIn(4) ? 0.3 : d.list(pixels.shape[0], () => d.between(-99, 99) / 255);
    const options = { scale: factors(), bias: factors(), axis: 0 };
    const dtype = d.pick(['float32', 'float32', 'int32', 'float16']);
    if (d.oneIn(3)) {
      const shape = [height, width, channels];
      const planes = c.crop(shape, d.pick(['uint8', 'float32']), [2, 0, 1]);
      const back = planes.itemsize === 1 ? {} : { cast: true, scale: 255, round: 'nearest' };
      return c.crop(shape, 'uint8', 'C').copyFrom(planes, back);
    }
    if (d.oneIn(2)) return pixels[c.either('copy')]({ ...options, dtype });
    return c.array(pixels.shape, dtype).copyFrom(pixels, { ...options, cast: true });
  },
  /** Large enough for WebAssembly, and often for several of its tiles. */
  tiles(c) {
    const { d } = c;
    const short = d.list(d.between(0, 3), () => d.pick([2, 3, 3, 4, 5, d.between(6, 20)]));
    const rest = d.pick([2_000, 6_000, 20_000, 90_000]) / short.reduce((a, b) => a * b, 1);
    const first = d.between(1, Math.ceil(2 * Math.sqrt(rest)));
    const shape = d.shuffled([...short, first, Math.ceil(rest / first)]);
    const order = () => (d.oneIn(3) ? 'C' : d.shuffled([...shape.keys()]));
    const type = () => d.pick(d.oneIn(2) ? ['uint8', 'float32'] : KERNEL_DTYPES);
    const item = `|V${d.pick([1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 8, 12, 20])}`;
    const isPlain = d.oneIn(2);
    const [from, to] = isPlain ? [item, item] : [type(), type()];
    const axis = d.between(0, shape.length - 1);
    const factor = () => d.between(-300, 300) / d.pick([7, 255]) + 0.01;
    const factors = () => (d.oneIn(4) ? factor() : d.list(shape[axis], factor));
    const terms = isPlain || d.oneIn(3) ? {} : { scale: factors(), bias: factors(), axis };
    const own = shape.map((extent) => (d.oneIn(15) ? 1 : extent));
    const options = { ...terms, cast: true, round: d.pick(['nearest', 'truncate']) };
    return c.crop(shape, to, order())[c.either('copyFrom')](c.crop(own, from, order()), options);
  },
  fills(c) {
    const [dtype] = c.conversion([10], true);
    const value = c.array([], dtype).get();
    return c.array(c.shape(), dtype).fill(value);
  },
  take(c) {
    const { d } = c;
    const result = c.shape(1);
    const axis = d.between(0, result.length - 1);
    const ndim = d.between(0, result.length - axis);
    const extent = d.between(1, 12);
    const [from, to, options] = c.conversion(result);
    const type = d.pick(['int32', 'int64', 'int8', 'uint16', 'uint64', '>i8']);
    const indices = c.array(result.slice(axis, axis + ndim), type);
    const values = Int32Array.from({ length: indices.size }, () =>
      d.between(type[0] === 'u' ? 0 : -extent, extent - 1),
    );
    if (d.oneIn(15)) values[d.between(0, values.length)] = d.pick([extent, -extent - 1]);
    indices.copyFrom(c.View.fromTypedArray(values, { shape: indices.shape }), { cast: true });
    const table = c.array(result.toSpliced(axis, ndim, extent), from);
    return table[c.either('take')](indices, { axis, ...c.into(result, to, options) });
  },
  concat(c) {
    const { d } = c;
    const result = c.shape(1);
    const axis = d.between(0, result.length - 1);
    const [from, to, options] = c.conversion(result);
    const cuts = [
      0,
      ...d.list(d.between(0, 5), () => d.between(0, result[axis])),
      result[axis],
    ].sort((a, b) => a - b);
    const arrays = cuts.slice(1).map((end, at) => c.array(result.with(axis, end - cuts[at]), from));
    return c.View[c.either('concat')](arrays, { axis, ...c.into(result, to, options) });
  },
  stack(c) {
    const { d } = c;
    const shape = c.shape();
    const [axis, count] = [d.between(0, shape.length), d.between(1, 4)];
    const result = shape.toSpliced(axis, 0, count);
    const [from, to, options] = c.conversion(result);
    const pad =
      d.oneIn(2) && REAL_DTYPES.includes(to)
        ? { value: 1, side: d.pick(['start', 'end']) }
        : undefined;
    const shapeAt = (at) => shape.map((extent) => (pad && at > 0 ? d.between(0, extent) : extent));
    const arrays = d.list(count, (at) => c.array(shapeAt(at), from));
    return c.View[c.either('stack')](arrays, { axis, pad, ...c.into(result, to, options) });
  },
  resize(c) {
    const { d, strided } = c;
    const pair = () => d.list(2, () => d.between(1, d.pick([4, 40, 40, 200])));
    const channels = d.between(1, 4);
    const [count, size, crop] = [d.between(1, 2), pair(), d.oneIn(3) ? pair() : undefined];
    const pictures = d.list(count, () => c.array([...pair(), channels], 'uint8'));
    const dtype = d.pick(['uint8', 'uint8', '>i2', 'float16', 'bfloat16', 'float32', 'float64']);
    const terms = () => d.list(channels, () => d.between(1, 999) / 1000);
    const shape = [count, ...(crop ?? size), channels];
    return strided[c.either('resize')](pictures, {
      size,
      crop,
      fit: d.pick(['fill', 'contain']),
      filter: d.pick(['nearest', 'box', 'bilinear', 'bicubic', 'lanczos']),
      background: d.list(channels, () => d.between(0, 255)),
      ...(dtype.includes('float') && d.oneIn(2) && { mean: terms(), std: terms() }),
      ...(d.oneIn(2)
        ? { dtype, channels: d.pick(['first', 'last']) }
        : { out: c.array(shape, dtype, d.oneIn(3) ? c.memories[0] : undefined) }),
    });
  },
  yuv(c) {
    const { d, strided } = c;
    const [height, width] = [d.between(1, 70), d.between(1, d.pick([8, 200]))];
    const [format, stride] = [d.pick(['I420', 'NV12']), width + d.between(1, 9)];
    const bytes = c.bytes(3 * height * stride + 9);
    const planes = d.list(format === 'I420' ? 3 : 2, (at) => ({
      offset: at * height * stride + d.between(0, 9),
      stride,
    }));
    return strided[c.either('fromYuv')](bytes, {
      format,
      width,
      height,
      planes: d.oneIn(2) ? planes : undefined,
      matrix: d.pick(['bt601', 'bt709']),
      fullRange: d.oneIn(2),
      out: d.oneIn(2)
        ? c.array([height, width, 3], 'uint8', d.oneIn(3) ? bytes : undefined)
        : undefined,
    });
  },
  files(c) {
    const { d, strided } = c;
    const array = c.array(
      c.shape(),
      d.pick(['uint8', '>i2', 'float32', 'int64', 'bool', 'float16']),
    );
    const dtype = d.oneIn(2) ? d.pick(REAL_DTYPES) : undefined;
    const isNpy = d.oneIn(2);
    const bytes = isNpy ? strided.encodeNpy(array) : strided.encodeSafetensors({ array });
    c.memories.push(bytes);
    if (isNpy) return strided[c.either('loadNpy')](bytes, { dtype });
    return strided.openSafetensors(bytes)[c.either('get')]('array', { dtype });
  },
};

export const KIND_NAMES = Object.keys(KINDS);

/** Every case of these kinds is large, so fewer are run. */
const SHARES = { pictures: 1 / 10, tiles: 1 / 5, resize: 1 / 4, yuv: 1 / 5 };

/** The lines of `count` cases of one kind. `dice` makes the choices for a seed. */
export async function linesOf(strided, dice, kind, count) {
  const lines = [];
  for (let seed = 1; seed <= count * (SHARES[kind] ?? 1); seed++) {
    const c = new Case(strided, dice(seed));
    let outcome;
    try {
      const result = await KINDS[kind](c);
      const items = result.view({ dtype: `|V${result.itemsize}` });
      const { buffer, byteOffset, byteLength } = items.toTypedArray({ copy: true });
      outcome = `${result} ${digestOf(new Uint8Array(buffer, byteOffset, byteLength))}`;
      result.close();
    } catch (error) {
      if (!(error instanceof strided.StridedError)) throw error;
      outcome = `${error.code} ${error.message}`;
    }
    lines.push(`${seed}: ${outcome} ${c.memories.map(digestOf)}`);
  }
  return lines;
}
