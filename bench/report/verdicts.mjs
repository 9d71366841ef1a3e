/**
 * Holds readings to bounds. A reading is `{ value, note }`, or `undefined` if the run has nothing to
 * take it from.
 */

import { meanOf, speedUp, times } from './figures.mjs';

/** A reading of each result for which `read` gives a value. */
export function readingsOf(results, read) {
  return results
    .map((result) => ({ value: read(result), note: result.name }))
    .filter(({ value }) => value !== undefined);
}

/** Strided against the fastest of `peers`, in each result where one took part. */
export function ratiosOf(results, peers) {
  return readingsOf(results, (result) => speedUp(result, peers));
}

export function lowest(readings) {
  return readings.toSorted((a, b) => a.value - b.value)[0];
}

export function highest(readings) {
  return readings.toSorted((a, b) => b.value - a.value)[0];
}

export function geometricMean(readings) {
  if (readings.length === 0) return undefined;
  return { value: meanOf(readings.map(({ value }) => value)), note: `${readings.length} cases` };
}

function verdictOf(work, target, reading, format, isMet) {
  if (reading === undefined) return { work, target, verdict: 'not measured' };
  const { value, note } = reading;
  const verdict = isMet(value) ? 'met' : 'missed';
  return { work, target, value, measured: format(value), note, verdict };
}

export function atLeast(work, bound, reading, format = times) {
  return verdictOf(work, `≥ ${format(bound)}`, reading, format, (value) => value >= bound);
}

export function atMost(work, bound, reading, format = times) {
  return verdictOf(work, `≤ ${format(bound)}`, reading, format, (value) => value <= bound);
}

export function under(work, bound, reading, format) {
  return verdictOf(work, `< ${format(bound)}`, reading, format, (value) => value < bound);
}

/** Beating some peers does not meet a target against all, though losing to one misses it. */
export function needing(peers, results, target) {
  const absent = peers.filter((peer) => results.some(({ timings }) => timings[peer]?.unable));
  if (absent.length === 0 || target.value === undefined) return target;
  const verdict = target.verdict === 'met' ? 'not measured' : target.verdict;
  return { ...target, verdict, note: `${target.note}; without ${absent.join(' or ')}` };
}
