/** Speed against size as an SVG chart: a mark for each case, and a line for each library. */

import { meanOf, where } from './figures.mjs';

const [WIDTH, HEIGHT, LEFT, PANEL, PITCH, TOP, BOTTOM] = [920, 470, 56, 248, 298, 128, 408];

// The chart has its own background, so it is legible even on a page of the opposite scheme.
const STYLE = `
text { font: 12px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 17px; font-weight: 600 } .strong { font-weight: 600 } .faint { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 } .grid { stroke: #d1d9e0 }
.mark { fill: currentColor } .case { fill: currentColor; opacity: 0.25 }
.line { fill: none; stroke: currentColor; stroke-width: 1.5 } .strided .line { stroke-width: 3 }
.strided { color: #0969da } .numpy { color: #00704f } .pytorch { color: #d1440a }
.opencv { color: #9a6700 } .loop { color: #59636e } .numpy-ts { color: #7a3dc9 }
.transformers { color: #bf3989 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .faint { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .grid { stroke: #3d444d }
  .strided { color: #58a6ff } .numpy { color: #4fe0a8 } .pytorch { color: #ff9a5c }
  .opencv { color: #f2cc60 } .loop { color: #9198a1 } .numpy-ts { color: #dcb8ff }
  .transformers { color: #ff9bce }
}`;

const [DISC, TRIANGLE, DIAMOND, SQUARE] = [
  'm-4 0a4 4 0 108 0 4 4 0 10-8 0z',
  'm0-4l4 8h-8z',
  'm0-5l5 5-5 5-5-5z',
  'm-3.5-3.5h7v7h-7z',
];

/** Within a panel each has a shape of its own, so that colour is never the only cue. */
const LIBRARIES = [
  { name: 'Strided', style: 'strided', path: DISC },
  { name: 'NumPy', style: 'numpy', path: TRIANGLE },
  { name: 'PyTorch', style: 'pytorch', path: DIAMOND },
  { name: 'OpenCV', style: 'opencv', path: SQUARE },
  { name: 'JS loop', style: 'loop', path: SQUARE },
  { name: 'numpy-ts', style: 'numpy-ts', path: TRIANGLE },
  { name: 'Transformers.js', style: 'transformers', path: DIAMOND },
];

/** The sizes at the grid's lines, each four times the last. They bound the bands of the means. */
const SIZES = ['16K', '64K', '256K', '1M', '4M', '16M', '64M'];
const bandOf = (bytes) => Math.log2(bytes / 2 ** 14) / 2;
const BANDS = SIZES.length - 1;

function text(x, y, content, style = '', anchor = 'start') {
  const escaped = String(content).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" class="${style}" text-anchor="${anchor}">${escaped}</text>`;
}

/** A library's `{ bytes, speed }` in each case that it took. */
function pointsOf(copies, { name }) {
  return copies
    .filter(({ timings }) => timings[name]?.median !== undefined)
    .map(({ bytes, timings }) => ({ bytes, speed: bytes / timings[name].median }));
}

/** The mean point of each band that has any. */
function meansOf(points) {
  const indexOf = ({ bytes }) => Math.min(Math.max(Math.ceil(bandOf(bytes)), 1), BANDS) - 1;
  return Array.from({ length: BANDS }, (_, band) => points.filter((p) => indexOf(p) === band))
    .filter((own) => own.length > 0)
    .map((own) => ({
      bytes: meanOf(own.map(({ bytes }) => bytes)),
      speed: meanOf(own.map(({ speed }) => speed)),
    }));
}

function legend(copies) {
  const shown = LIBRARIES.filter((library) => pointsOf(copies, library).length > 0);
  return shown.flatMap(({ name, style, path }, i) => [
    `<path class="mark ${style}" d="M${26 + 100 * i} 74${path}"/>`,
    text(37 + 100 * i, 78, name),
  ]);
}

/** The speeds at the grid's lines: the fewest of 1, 3, 10, 30 and so on that hold all the points. */
function ticksOf(points) {
  const speeds = points.map(({ speed }) => speed);
  const ticks = Array.from({ length: 12 }, (_, i) =>
    [1, 3].map((n) => Number(`${n}e${i - 8}`)),
  ).flat();
  const first = ticks.findLastIndex((tick) => tick <= Math.min(...speeds));
  return ticks.slice(first, ticks.findIndex((tick) => tick > Math.max(...speeds)) + 1);
}

function panel({ title, copies }, left, ticks) {
  const xOf = (band) => Math.round(left + (PANEL * Math.min(Math.max(band, 0), BANDS)) / BANDS);
  const share = (speed) => Math.log(speed / ticks[0]) / Math.log(ticks.at(-1) / ticks[0]);
  const yOf = (speed) => Math.round(BOTTOM - (BOTTOM - TOP) * share(speed));
  const place = ({ bytes, speed }) => `${xOf(bandOf(bytes))} ${yOf(speed)}`;
  const group = ({ style }, content) => `<g class="${style}">${content}</g>`;
  const dots = (library) =>
    pointsOf(copies, library).map((point) => `M${place(point)}m-2 0a2 2 0 104 0 2 2 0 10-4 0z`);
  const line = (library) => {
    const means = meansOf(pointsOf(copies, library)).map(place);
    const marks = means.map((at) => `M${at}${library.path}`).join('');
    return `<path class="line" d="M${means.join('L')}"/><path class="mark" d="${marks}"/>`;
  };
  // Strided is drawn last, on top.
  const shown = LIBRARIES.filter((library) => dots(library).length > 0).reverse();
  return [
    text(left, TOP - 14, title, 'strong'),
    ...ticks.flatMap((speed) => [
      `<path class="grid" d="M${left} ${yOf(speed) + 0.5}h${PANEL}"/>`,
      text(left - 6, yOf(speed) + 4, speed, 'faint', 'end'),
    ]),
    ...SIZES.flatMap((size, band) => [
      `<path class="grid" d="M${xOf(band) + 0.5} ${TOP}V${BOTTOM}"/>`,
      text(xOf(band), BOTTOM + 18, size, 'faint', 'middle'),
    ]),
    text(left + PANEL / 2, BOTTOM + 40, 'Bytes of the array', 'faint', 'middle'),
    ...shown.map((each) => group(each, `<path class="case" d="${dots(each).join('')}"/>`)),
    ...shown.map((each) => group(each, line(each))),
  ];
}

/** The panels that a run has cases for. Those of one `scale` share their speeds. */
function panelsOf(results) {
  const native = results.filter(({ suite, isPermutation }) => suite === 'sweep' || isPermutation);
  const all = where(native, { threading: 'all-threads' });
  const browser = where(results, { suite: 'browser' }).filter(
    ({ timings }) => timings.Strided.median,
  );
  return [
    {
      title: 'Node, one thread',
      scale: native,
      copies: where(native, { threading: 'one-thread' }),
    },
    { title: `Node, all threads (${all[0]?.threads})`, scale: native, copies: all },
    { title: 'Chromium, without the addon', scale: browser, copies: browser },
  ].filter(({ copies }) => copies.length > 0);
}

/** The chart of a run. */
export function chartOf({ results, machine, quick }) {
  const panels = panelsOf(results);
  const title = `Permutations and casts: GB/s against size, higher is better${quick ? ' (a quick run)' : ''}`;
  const key = "A dot is one case, and a line joins the means of a library's cases in each band.";
  const parts = [
    `<rect x="0.5" y="0.5" width="${WIDTH - 1}" height="${HEIGHT - 1}" rx="8" class="card"/>`,
    text(20, 32, title, 'title'),
    text(20, 52, `${key} ${machine.cpu}.`, 'faint'),
    ...legend(panels.flatMap(({ copies }) => copies)),
    ...panels.flatMap((each, i) => {
      const ticks = ticksOf(LIBRARIES.flatMap((library) => pointsOf(each.scale, library)));
      return panel(each, LEFT + PITCH * i, ticks);
    }),
  ];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img">
<title>${title}</title>
<style>${STYLE}
</style>
${parts.join('\n')}
</svg>
`;
}
