// Times a copy against other ways to make it.
import { say } from './report.mjs';

/** What one would write without Strided: crop, flip, reorder and scale, an element at a time. */
export function plainLoop(
  planes,
  pixels,
  [, fullWidth, channels],
  { top, left, height, width },
  scale,
) {
  let to = 0;
  for (let channel = 0; channel < channels; channel++) {
    for (let y = top + height - 1; y >= top; y--) {
      let from = (y * fullWidth + left) * channels + channel;
      for (let x = 0; x < width; x++, from += channels) planes[to++] = pixels[from] * scale;
    }
  }
  return planes;
}

/** The milliseconds of the quickest run, out of the 3 to 50 that fit a fifth of a second. */
function quickest(run) {
  let best = Infinity;
  const end = performance.now() + 200;
  for (let count = 0; count < 3 || (count < 50 && performance.now() < end); count++) {
    const start = performance.now();
    run();
    best = Math.min(best, performance.now() - start);
  }
  return Math.max(best, 1e-6);
}

/** Prints the time that each of `runners` takes to write `bytes`. */
export function race(runners, bytes) {
  const times = Object.entries(runners).map(([name, run]) => [name, quickest(run)]);
  for (const [name, time] of times) {
    const ratio = name === 'Strided' ? '' : `   ${(time / times[0][1]).toFixed(1)}x Strided's time`;
    const speed = (bytes / time / 1e6).toFixed(2).padStart(7);
    say(`${name.padEnd(16)}${time.toFixed(3).padStart(9)} ms ${speed} GB/s${ratio}`);
  }
  if (bytes < 2 ** 18) say('An image this small times the call more than the copy.');
}
