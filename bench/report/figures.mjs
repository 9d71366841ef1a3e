/** Arithmetic on results, and how its figures are written. */

/** The shortest median among the named entrants; `undefined` if none of them took part. */
export function fastest({ timings }, names) {
  const medians = names.map((name) => timings[name]?.median).filter((time) => time !== undefined);
  return medians.length === 0 ? undefined : Math.min(...medians);
}

/** How many times faster Strided is than the fastest of `peers`; `undefined` if none took part. */
export function speedUp(result, peers) {
  const [theirs, ours] = [fastest(result, peers), fastest(result, ['Strided'])];
  return theirs === undefined || ours === undefined ? undefined : theirs / ours;
}

/** Two processes that run the same code differ by about this much. */
const NOISE = 0.05;

/** The notch of a box plot: medians whose notches do not overlap differ with about 95% confidence. */
function marginOf({ q1, q3, samples }) {
  return q1 === undefined ? 0 : (1.58 * (q3 - q1)) / Math.sqrt(samples);
}

/**
 * Like `speedUp`, but a loss that may be noise counts as level: one of under 5%, or one where the
 * margins of the two medians overlap.
 */
export function speedUpBeyondNoise({ timings }, peers) {
  const ours = timings.Strided;
  const ratios = peers
    .map((name) => timings[name])
    .filter((theirs) => theirs?.median !== undefined)
    .map((theirs) => {
      const ratio = theirs.median / ours.median;
      const isUncertain = ours.median - theirs.median <= marginOf(ours) + marginOf(theirs);
      return ratio > 1 - NOISE || isUncertain ? Math.max(ratio, 1) : ratio;
    });
  return ratios.length === 0 ? undefined : Math.min(...ratios);
}

/** Every library that a copy is compared with. */
export const PEERS = ['NumPy', 'PyTorch', 'OpenCV'];

/**
 * The limit of a copy, in bytes a nanosecond: the fastest dense copy that anything made on
 * as many threads, in this case's race or in those of the dense cases.
 */
export function limitOf({ threading, bytes, timings }, results) {
  const contiguous = where(results, { suite: 'copy', isDense: true, threading });
  const speeds = contiguous.map((each) => each.bytes / fastest(each, Object.keys(each.timings)));
  return Math.max(bytes / (fastest({ timings }, ['dense', 'C loop']) ?? Infinity), ...speeds);
}

/** Strided's speed as a share of that; `undefined` if the run made no dense copy. */
export function shareOfLimit(result, results) {
  const limit = limitOf(result, results);
  return limit > 0 ? result.bytes / result.timings.Strided.median / limit : undefined;
}

/** The time of a loop that drops its results, over that of one that closes them. */
export function costOfDropping({ timings }) {
  return timings.dropped.median / timings.closed.median;
}

/** The geometric mean. */
export function meanOf(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** The results that have all the given properties. */
export function where(results, wanted) {
  return results.filter((result) => Object.entries(wanted).every(([k, v]) => result[k] === v));
}

/** Three significant digits, without an exponent. */
export function digits(value) {
  return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

/** Such as `2.50x`. */
export function times(ratio) {
  return `${digits(ratio)}x`;
}

/** Such as `70.0%`. */
export function percent(ratio) {
  return `${digits(100 * ratio)}%`;
}

/** Such as `120 MB`. */
export function megabytes(bytes) {
  return `${digits(bytes / 1e6)} MB`;
}

/** Such as `64.0 KiB`. */
export function size(bytes) {
  return bytes < 2 ** 20 ? `${digits(bytes / 2 ** 10)} KiB` : `${digits(bytes / 2 ** 20)} MiB`;
}

/** Nanoseconds, in the unit that fits. */
export function duration(ns) {
  if (ns < 1e3) return `${digits(ns)} ns`;
  return ns < 1e6 ? `${digits(ns / 1e3)} µs` : `${digits(ns / 1e6)} ms`;
}
