// Every cast that WebAssembly may run, on the values where casts go wrong.
import { digestOf, KERNEL_DTYPES } from './cases.mjs';

/** Each side of every power of two and of ties, in both signs. */
function edges() {
  const values = [0, Number.POSITIVE_INFINITY, 65504, 65519.99, 65520, 1e300];
  for (let whole = 0; whole < 260; whole++) values.push(whole + 0.5, whole + 0.49999, whole + 0.75);
  for (let power = -152; power < 130; power++) {
    for (const bits of [8, 9, 11, 12, 23, 24, 25, 52])
      values.push(...[-1, 1, 3].map((units) => 2 ** power * (1 + units * 2 ** -bits)));
    if (power > 0 && power < 65)
      values.push(...[-1.5, -1, -0.5, 0, 0.5].map((by) => 2 ** power + by));
  }
  return [...values, ...values.map((value) => -value)];
}

/** NaNs of each kind and sign, with one bit of payload. */
function nans(Bits, size, mantissa) {
  const infinity = (1n << (size - 1n)) - (1n << mantissa);
  const payloads = Array.from({ length: Number(mantissa) }, (_, bit) => 1n << BigInt(bit));
  const all = payloads.flatMap((payload) =>
    [0n, 1n << (size - 1n)].flatMap((sign) =>
      [0n, 1n << (mantissa - 1n)].map((quiet) => sign | infinity | quiet | payload),
    ),
  );
  return Bits.from(all, size === 64n ? BigInt : Number);
}

function joined(...arrays) {
  return Uint8Array.from(arrays.flatMap(({ buffer }) => [...new Uint8Array(buffer)]));
}

/** The bytes of a source. A type of 8 or 16 bits has every value. */
function bytesFor(dtype, itemsize) {
  if (itemsize === 1) return Uint8Array.from({ length: 2048 }, (_, at) => at);
  if (itemsize === 2) return joined(Uint16Array.from({ length: 2 ** 16 }, (_, at) => at));
  if (dtype === 'float32') return joined(Float32Array.from(edges()), nans(Uint32Array, 32n, 23n));
  if (dtype === 'float64')
    return joined(Float64Array.from(edges()), nans(BigUint64Array, 64n, 52n));
  if (itemsize === 4) return joined(Int32Array.from(edges()));
  return joined(BigInt64Array.from(edges().filter(Number.isFinite).map(Math.trunc), BigInt));
}

const OPTIONS = [
  {},
  { round: 'nearest' },
  { scale: 0.3, bias: -0.7 },
  { scale: -1, round: 'nearest' },
];

/** A line for each cast, which tells its result's bits. */
export function valueLines(strided) {
  return KERNEL_DTYPES.flatMap((from) => {
    const bytes = bytesFor(from, strided.dtype(from).itemsize);
    const src = strided.StridedMemoryView.fromTypedArray(bytes, { dtype: from });
    return KERNEL_DTYPES.flatMap((to) =>
      OPTIONS.map((options) => {
        const result = new Uint8Array(src.size * strided.dtype(to).itemsize);
        const dst = strided.StridedMemoryView.fromTypedArray(result, { dtype: to });
        dst.copyFrom(src, { ...options, cast: true });
        return `${from} to ${to} ${JSON.stringify(options)}: ${digestOf(result)}`;
      }),
    );
  });
}
