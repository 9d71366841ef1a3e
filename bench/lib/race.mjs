/**
 * Times several libraries on one piece of work, at a pace from paces.mjs. It runs in a browser too.
 *
 * An entrant is a list of idioms, or a string that says why it cannot take part. An idiom is
 * `{ label, check, time }`: `check()` does the work once and tells whether the result is right, and
 * `time(count)` does it `count` times and gives the nanoseconds that took. Either may give a promise.
 */

import { seeded, shuffled } from './random.mjs';

const FEWEST_SAMPLES = 3;
/** An idiom that rehearses within this factor of its library's best is raced too. */
const CONTENDING = 1.5;

/** The median, the quartiles and the shortest. */
export function summarise(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (fraction) => {
    const position = fraction * (sorted.length - 1);
    const below = sorted[Math.floor(position)];
    return below + (sorted[Math.ceil(position)] - below) * (position % 1);
  };
  return { median: at(0.5), q1: at(0.25), q3: at(0.75), min: sorted[0], samples: sorted.length };
}

/** Checks and warms an idiom, and finds how many calls make one sample. A library's idioms share its warm-up. */
async function rehearse(name, idiom, { sample, warmUp }, idiomCount) {
  if ((await idiom.check()) !== true) {
    throw new Error(`${name} gave a wrong result with ${idiom.label}`);
  }
  let [count, spent, each] = [1, 0, Infinity];
  for (let trials = 1; ; trials++) {
    const time = await idiom.time(count);
    spent += time;
    each = Math.min(each, time / count);
    if (each * count < sample) count *= 2;
    else if (spent >= warmUp / idiomCount && trials >= Math.min(idiomCount, 2)) break;
  }
  return { name, idiom, count, each, samples: [] };
}

/** Gives each entrant's nanoseconds a call with its fastest idiom, or `{ unable }`. */
export async function race(entrants, pace) {
  const runners = [];
  for (const [name, idioms] of Object.entries(entrants)) {
    if (typeof idioms === 'string') continue;
    pace.pause?.();
    const tried = [];
    for (const idiom of idioms) tried.push(await rehearse(name, idiom, pace, idioms.length));
    const best = Math.min(...tried.map(({ each }) => each));
    runners.push(...tried.filter(({ each }) => each <= CONTENDING * best));
  }

  // A new order each round, since a library inherits the caches of the one before it.
  const random = seeded(1);
  for (let round = 1; round <= pace.rounds; round++) {
    for (const { idiom, count, each, samples } of shuffled(runners, random)) {
      const affordable = Math.max(FEWEST_SAMPLES, Math.floor(pace.budget / (each * count)));
      if (samples.length >= (round * affordable) / pace.rounds) continue;
      pace.pause?.();
      if (pace.hasLeadIn) await idiom.time(Math.ceil(count / 4));
      samples.push((await idiom.time(count)) / count);
    }
  }

  const timingOf = (entrant) =>
    runners
      .filter(({ name }) => name === entrant)
      .map(({ idiom, samples }) => ({ ...summarise(samples), idiom: idiom.label }))
      .reduce((best, next) => (next.median < best.median ? next : best));
  return Object.fromEntries(
    Object.entries(entrants).map(([name, idioms]) => [
      name,
      typeof idioms === 'string' ? { unable: idioms } : timingOf(name),
    ]),
  );
}
