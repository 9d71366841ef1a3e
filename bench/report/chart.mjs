/** The named copies as an SVG chart: a bar for Strided and a mark for each peer. */

import { fastest, limitOf, PEERS, speedUp, times, where } from './figures.mjs';

const [WIDTH, LEFT, PANEL, PITCH, TOP, ROW] = [920, 196, 286, 360, 122, 19];

// The chart has its own background, so it is legible even on a page of the opposite scheme.
const STYLE = `
text { font: 12px system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 17px; font-weight: 600 } .strong { font-weight: 600 } .faint { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 } .band { fill: #f3f5f8 } .grid { stroke: #d1d9e0 }
.strided { fill: #8dbdff } .limit { fill: #1f2328 } .numpy { fill: #00704f }
.pytorch { fill: #d1440a } .javascript { fill: #7a3dc9 } .opencv { fill: #9a6700 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .faint { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .band { fill: #161c25 } .grid { stroke: #3d444d }
  .strided { fill: #1f5fc4 } .limit { fill: #f0f6fc } .numpy { fill: #4fe0a8 }
  .pytorch { fill: #ff9a5c } .javascript { fill: #dcb8ff } .opencv { fill: #f2cc60 }
}`;

/** Each mark has a shape of its own, so that colour is never the only cue. */
const MARKS = [
  { label: 'the limit', names: ['dense'], style: 'limit', path: 'm-1-8h2v16h-2z' },
  { label: 'NumPy', names: ['NumPy'], style: 'numpy', path: 'm-4 0a4 4 0 108 0 4 4 0 10-8 0z' },
  { label: 'PyTorch', names: ['PyTorch'], style: 'pytorch', path: 'm0-5l5 5-5 5-5-5z' },
  { label: 'OpenCV', names: ['OpenCV'], style: 'opencv', path: 'm-3.5-3.5h7v7h-7z' },
  {
    label: 'faster of ndarray and stdlib',
    names: ['ndarray', 'stdlib'],
    style: 'javascript',
    path: 'm0-4l4 8h-8z',
  },
];

function text(x, y, content, style = '', anchor = 'start') {
  const escaped = String(content).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" class="${style}" text-anchor="${anchor}">${escaped}</text>`;
}

function box(x, y, width, height, style) {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" class="${style}"/>`;
}

function mark({ style, path }, x, y) {
  return `<path class="${style}" d="M${x} ${y}${path}"/>`;
}

function legend(copies) {
  const shown = MARKS.filter(({ names }) => copies.some((copy) => fastest(copy, names)));
  return [
    box(20, 68, 26, 12, 'strided'),
    text(52, 78, 'Strided', 'strong'),
    ...shown.flatMap((peer, i) => [
      mark(peer, 130 + 90 * i, 74),
      text(141 + 90 * i, 78, peer.label),
    ]),
  ];
}

function panel(copies, left, title, names, fastestSpeed) {
  const step = [1, 2, 5, 10, 20, 50, 100, 200].find((size) => 6 * size >= fastestSpeed) ?? 1000;
  const ticks = Math.ceil(fastestSpeed / step);
  const xOf = (speed) => Math.round(left + (PANEL * speed) / (ticks * step));
  const bottom = TOP + ROW * names.length;
  const parts = [
    text(left, TOP - 10, title, 'strong'),
    text(left + PANEL + 52, TOP - 10, 'vs best peer', 'faint', 'end'),
  ];
  for (let speed = 0; speed <= ticks * step; speed += step) {
    parts.push(`<path class="grid" d="M${xOf(speed) + 0.5} ${TOP}V${bottom}"/>`);
    parts.push(text(xOf(speed), bottom + 16, speed, 'faint', 'middle'));
  }
  parts.push(text(left + PANEL + 52, bottom + 16, 'GB/s', 'faint', 'end'));
  for (const copy of copies) {
    const y = TOP + ROW * (names.indexOf(copy.name) + 0.5);
    parts.push(
      box(left, y - 6, xOf(copy.bytes / copy.timings.Strided.median) - left, 12, 'strided'),
    );
    for (const peer of MARKS) {
      const time = fastest(copy, peer.names);
      const speed = peer.style === 'limit' ? limitOf(copy, copies) : copy.bytes / time;
      if (time !== undefined) parts.push(mark(peer, xOf(speed), y));
    }
    const ratio = speedUp(copy, PEERS);
    parts.push(text(left + PANEL + 52, y + 4, times(ratio), 'strong', 'end'));
  }
  return parts;
}

/** The chart of a run. */
export function chartOf({ results, machine, quick }) {
  const copies = where(results, { suite: 'copy', group: 'named', destination: 'reused' });
  const names = [...new Set(copies.map(({ name }) => name))];
  const speeds = copies.map((copy) => copy.bytes / fastest(copy, Object.keys(copy.timings)));
  const height = TOP + ROW * names.length + 32;
  const title = 'Strided copies: speed of output, more is better';
  const sizes = quick ? 'Quick run on small arrays' : 'Arrays of 32 MiB or more';
  const parts = [
    `<rect x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="8" class="card"/>`,
    text(20, 32, title, 'title'),
    text(20, 52, `${sizes}, reused destination, medians. ${machine.cpu}.`, 'faint'),
    ...legend(copies),
    ...names.flatMap((name, row) => [
      ...(row % 2 === 0 ? [box(12, TOP + ROW * row, WIDTH - 24, ROW, 'band')] : []),
      text(LEFT - 10, TOP + ROW * row + 13.5, name, '', 'end'),
    ]),
    ...['one-thread', 'all-threads'].flatMap((threading, i) => {
      const shown = where(copies, { threading });
      if (shown.length === 0) return [];
      const heading = i === 0 ? 'One thread' : `All threads (${shown[0].threads})`;
      return panel(shown, LEFT + PITCH * i, heading, names, Math.max(...speeds));
    }),
  ];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">
<title>${title}</title>
<style>${STYLE}
</style>
${parts.join('\n')}
</svg>
`;
}
