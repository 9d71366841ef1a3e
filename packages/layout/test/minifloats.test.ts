import { dtype } from '@strided/layout';
import { readElement, writeElement } from '@strided/layout/internal';
import { describe, expect, test } from 'vitest';
import { askNumPy, hexOf } from './support/numpy.js';

const FLOAT8 = ['e3m4', 'e4m3', 'e4m3b11fnuz', 'e4m3fn', 'e4m3fnuz', 'e5m2', 'e5m2fnuz', 'e8m0fnu'];
const FORMATS = [
  ['float16', 16, 1],
  ['bfloat16', 16, 1],
  ...FLOAT8.map((suffix) => [`float8_${suffix}`, 8, 1]),
  ['float6_e2m3fn', 6, 4],
  ['float6_e3m2fn', 6, 4],
  ['float4_e2m1fn', 4, 2],
];

const scratch = new DataView(new ArrayBuffer(4));

/** Our codec for a format, its positive values in order, and the numbers worth encoding. */
function study([name, bits, lanes]) {
  const type = dtype(lanes === 1 ? name : `${name}_x${lanes}`);
  const patterns = Array.from({ length: 2 ** bits }, (_, pattern) => pattern);

  function decode(pattern) {
    scratch.setUint32(0, pattern, true);
    return [readElement(type, scratch, 0)].flat()[0];
  }

  function encode(value) {
    scratch.setUint32(0, 0);
    writeElement(type, scratch, 0, lanes === 1 ? value : Array(lanes).fill(0).with(0, value));
    return scratch.getUint32(0, true);
  }

  const values = patterns.map(decode);
  const rising = values.filter((value) => value < Infinity && (value > 0 || Object.is(value, 0)));
  const neighbours = rising.slice(1).map((high, i) => [rising[i], high]);

  // ml_dtypes may round a double by way of float32, so it is asked only about float32 values.
  const largest = rising.at(-1);
  const brink = largest + (largest - rising.at(-2)) / 2;
  const probes = [...neighbours.map(([low, high]) => (low + high) / 2), brink]
    .flatMap((middle) => [middle, middle * (1 - 2 ** -22), middle * (1 + 2 ** -22)])
    .concat(rising, [0, 1e-45, 2 * largest, 3e38, Infinity])
    .map(Math.fround)
    .flatMap((value) => [value, -value])
    .concat(bits < 8 ? [] : [Number.NaN]);

  return { name, patterns, values, rising, neighbours, probes, encode };
}

const studies = FORMATS.map(study);
const answers = await askNumPy(
  studies.flatMap(({ name, patterns, probes }) => [
    ['decode', name, patterns.length],
    ['encode', name, hexOf(Float64Array.from(probes))],
  ]),
);

describe.each(studies.map(({ name }, i) => [name, i]))('%s', (_, position) => {
  const { patterns, values, rising, neighbours, probes, encode } = studies[position];
  const [decoded, encoded] = answers.slice(2 * position);

  test('decodes every bit pattern as ml_dtypes does', () => {
    const theirs = new Float64Array(Uint8Array.from(Buffer.from(decoded, 'hex')).buffer);
    expect(patterns.filter((pattern) => !Object.is(values[pattern], theirs[pattern]))).toEqual([]);
  });

  test('encodes every value, every tie and both sides of each as ml_dtypes does', () => {
    expect(probes.filter((value, i) => encode(value) !== encoded[i])).toEqual([]);
  });

  test('rounds once, so a double just off a tie goes to the nearer side', () => {
    const wrong = neighbours.filter(([low, high]) => {
      const middle = (low + high) / 2;
      const [below, above] = [-1, 1].map((side) => values[encode(middle * (1 + side * 2 ** -52))]);
      return below !== low || above !== high;
    });
    expect(wrong).toEqual([]);
    expect(values[encode(Number.MIN_VALUE)]).toBe(rising[0]);
    expect(encode(Number.MAX_VALUE)).toBe(encode(Infinity));
  });
});
