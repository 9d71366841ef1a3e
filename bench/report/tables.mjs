/** A run as sections, each `{ title, text, rows }` with a heading row, for a terminal or Markdown. */

import {
  costOfDropping,
  digits,
  duration,
  meanOf,
  megabytes,
  PEERS,
  percent,
  shareOfLimit,
  size,
  speedUp,
  times,
  where,
} from './figures.mjs';

const THREADINGS = ['one-thread', 'all-threads'];

function cellOf(timing, format) {
  if (timing === undefined) return '-';
  if (timing.unable !== undefined) return timing.unable;
  if (timing.q1 === undefined) return format(timing.median);
  const spread = Math.round((50 * (timing.q3 - timing.q1)) / timing.median);
  return `${format(timing.median)} ±${spread}%`;
}

/** A row for each result: its timings, then each ratio of `[heading, ratioOf, format]` that it has. */
function rowsOf(results, formatOf, ratios) {
  const names = [...new Set(results.flatMap(({ timings }) => Object.keys(timings)))];
  const shown = ratios.filter(([, ratioOf]) => results.some(ratioOf));
  const rows = results.map((result) => [
    result.name,
    ...names.map((name) => cellOf(result.timings[name], formatOf(result))),
    ...shown.map(([, ratioOf, format = times]) => {
      const ratio = ratioOf(result);
      return ratio === undefined ? '-' : format(ratio);
    }),
  ]);
  return [['Case', ...names, ...shown.map(([heading]) => heading)], ...rows];
}

const speedOf = (result) => (ns) => digits(result.bytes / ns);

function threadsOf(threading, results) {
  return threading === 'one-thread' ? 'one thread' : `all threads (${results[0]?.threads})`;
}

function sweepSection(results, threading) {
  const copies = where(results, { suite: 'sweep', threading });
  return {
    title: `The sweep on ${threadsOf(threading, copies)}`,
    text: 'GB/s of the larger side. NumPy always has one thread.',
    rows: rowsOf(copies, speedOf, [
      ['vs best peer', (copy) => speedUp(copy, PEERS)],
      ['vs one thread', (copy) => speedUp(copy, ['one thread'])],
      ['Size', ({ bytes }) => bytes, size],
      ['Work', ({ work }) => work, String],
    ]),
  };
}

function copySection(results, threading) {
  const copies = where(results, { suite: 'copy', threading });
  return {
    title: `Large copies on ${threadsOf(threading, copies)}`,
    text: 'GB/s of output. NumPy always has one thread.',
    rows: rowsOf(copies, speedOf, [
      ['Of the limit', (copy) => shareOfLimit(copy, results), percent],
      ['vs best peer', (copy) => speedUp(copy, PEERS)],
    ]),
  };
}

/** The sweep in bands of size, and the large copies, on one thread and on all. */
export function summarySection({ results }) {
  const row = (name, copies) => [
    name,
    ...THREADINGS.flatMap((threading) => {
      const own = where(copies, { threading });
      if (own.length === 0) return ['-', '-', '-'];
      const mean = (read) => meanOf(own.map(read));
      return [
        digits(mean(({ bytes, timings }) => bytes / timings.Strided.median)),
        own[0].suite === 'copy' ? percent(mean((copy) => shareOfLimit(copy, results))) : '-',
        times(mean((copy) => speedUp(copy, PEERS))),
      ];
    }),
  ];
  const sweep = (above, most) =>
    where(results, { suite: 'sweep' }).filter(({ bytes }) => bytes > above && bytes <= most);
  const heading = ['One thread, GB/s', 'All threads, GB/s'].flatMap((name) => [
    name,
    'Of the limit',
    'vs best peer',
  ]);
  return {
    title: 'Copies',
    rows: [
      ['Cases', ...heading],
      row('The sweep, 16 to 128 KiB', sweep(0, 2 ** 17)),
      row('The sweep, 128 KiB to 2 MiB', sweep(2 ** 17, 2 ** 21)),
      row('The sweep, 2 to 16 MiB', sweep(2 ** 21, Infinity)),
      row('Large permutations', where(results, { suite: 'copy', isPermutation: true })),
      row('Other large copies', where(results, { suite: 'copy', isPermutation: false })),
    ],
  };
}

function timeSection(results, suite, title, peers = []) {
  const ratios = peers.map((peer) => [`vs ${peer}`, (result) => speedUp(result, [peer])]);
  return { title, rows: rowsOf(where(results, { suite }), () => duration, ratios) };
}

/** Copies without the addon, beside what a page could use instead. */
export function browserSection({ results }) {
  const peers = ['JS loop', 'numpy-ts', 'Transformers.js'];
  return timeSection(results, 'browser', 'In Chromium, without the addon', peers);
}

/** Resizes and video frames, beside the libraries that Python and Node programs use. */
export function pictureSection({ results }) {
  const pictures = results.filter(({ suite }) => suite === 'resize' || suite === 'yuv');
  const ratios = ['Pillow', 'PyTorch', 'sharp', 'OpenCV'].map((peer) => [
    `vs ${peer}`,
    (result) => speedUp(result, [peer]),
  ]);
  return { title: 'Pictures, one thread', rows: rowsOf(pictures, () => duration, ratios) };
}

/** The same resizes without the addon. */
export function browserPictureSection({ results }) {
  return timeSection(results, 'browser-resize', 'Pictures in Chromium', ['pica']);
}

/** Calls to and from Python, beside the other bridges. */
export function bridgeSection({ results }) {
  const peers = ['pymport', 'node-calls-python'];
  return timeSection(results, 'bridge', 'Calls between the languages', peers);
}

/** Each of these has one peer. */
export function fileSection({ results }) {
  const rows = where(results, { suite: 'file' }).map((result) => {
    const { Strided, ...others } = result.timings;
    const [[peer, timing]] = Object.entries(others);
    const ratio = speedUp(result, [peer]);
    return [
      result.name,
      cellOf(Strided, duration),
      peer,
      cellOf(timing, duration),
      ratio ? times(ratio) : '-',
    ];
  });
  return {
    title: 'Files',
    rows: [['Case', 'Strided', 'Peer', 'Its time', 'vs the peer'], ...rows],
  };
}

/** Loops that drop their results, and the same with `close()`. */
export function droppedSection({ results }) {
  return {
    title: '300 results of 8 MiB, dropped or closed',
    rows: rowsOf(where(results, { suite: 'dropped' }), () => duration, [
      ['Dropped over closed', costOfDropping],
      ['Peak memory', ({ peakBytes }) => peakBytes, megabytes],
    ]),
  };
}

function conditionsOf({ date, seconds, quick, busy, only, seed, machine, versions, results }) {
  const noLoops = results.map(({ timings }) => timings?.['C loop']?.unable).find(Boolean);
  const { cpu, cores, memoryBytes, platform, instructionSet, loadAtStart } = machine;
  const present = Object.entries(versions).filter(([, version]) => version !== null);
  return [
    `${cpu}, ${cores} cores (${instructionSet} kernels), ${Math.round(memoryBytes / 2 ** 30)} GiB, ${platform}.`,
    `${present.map((entry) => entry.join(' ')).join(', ')}.`,
    `Run on ${date.slice(0, 10)} in ${Math.round(seconds)} s; the load average was ${digits(loadAtStart)} at the start. The sweep's seed was ${seed}.`,
    versions.PyTorch === null &&
      'PyTorch is not installed, so it was not measured; `npm run bench -- --heavy` installs it.',
    versions.OpenCV === null && 'OpenCV is not installed, so it was not measured.',
    versions['cuda.core'] === null && 'cuda.core is not installed, so it was not measured.',
    versions.Chromium === null &&
      'Chromium was not found, so no page was measured; install it, or give its path in STRIDED_CHROMIUM.',
    noLoops &&
      `The file of C loops ${noLoops}, so the limit comes from memmove and the libraries alone.`,
    quick && 'This is a quick run: its sizes are too small for the figures or verdicts to count.',
    busy && 'These are the fastest samples; the JSON and the chart have the medians.',
    only !== '' && `Only what matches ${only} was run, so a verdict may rest on part of its cases.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** The targets, with the conditions of the run. */
export function targetSection(run) {
  const shown = run.targets.filter(({ value }) => run.only === '' || value !== undefined);
  const count = (verdict) => where(shown, { verdict }).length;
  const tally = ['met', 'missed', 'not measured'].map((verdict) => `${count(verdict)} ${verdict}`);
  const rows = shown.map((t) => [t.work, t.target, t.measured ?? '-', t.verdict, t.note ?? '']);
  return {
    title: 'Targets',
    text: `${conditionsOf(run)}\n\nTargets: ${tally.join(', ')}. Means are geometric.`,
    rows: [['Work', 'Target', 'Measured', 'Verdict', 'From'], ...rows],
  };
}

/** The tables of a run that have any rows; the targets come last. */
export function sectionsOf(run) {
  const { results } = run;
  const sections = [
    ...THREADINGS.map((threading) => sweepSection(results, threading)),
    ...THREADINGS.map((threading) => copySection(results, threading)),
    timeSection(results, 'cast', 'Transposing casts, one thread', ['no cast']),
    pictureSection(run),
    browserPictureSection(run),
    browserSection(run),
    timeSection(results, 'normalise', 'Normalising an image, one thread', [
      'NumPy',
      'OpenCV',
      'JS loop',
    ]),
    timeSection(results, 'view', 'Views of Python arrays', ['cuda.core', 'NumPy']),
    timeSection(results, 'hand-off', 'Hand-offs'),
    bridgeSection(run),
    droppedSection(run),
    timeSection(results, 'batch', 'Batches, one thread', ['NumPy', 'JS loop']),
    fileSection(run),
    timeSection(results, 'growth', 'Ten times the work'),
  ];
  return [...sections.filter(({ rows }) => rows.length > 1), targetSection(run)];
}

/** Sections for a terminal. */
export function asText(sections) {
  const blocks = sections.map(({ title, text, rows }) => {
    const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
    const lines = rows.map((row) => row.map((cell, i) => cell.padEnd(widths[i])).join('  '));
    return [`\n== ${title}`, text, ...lines.map((line) => line.trimEnd())]
      .filter(Boolean)
      .join('\n');
  });
  return `${blocks.join('\n')}\n`;
}

/** Sections for a page. */
export function asMarkdown(sections) {
  const blocks = sections.flatMap(({ title, text, rows: [heading, ...rows] }) => {
    const lines = [heading, heading.map(() => '---'), ...rows].map(
      (row) => `| ${row.join(' | ')} |`,
    );
    return [`### ${title}`, text, lines.join('\n')];
  });
  return blocks.filter(Boolean).join('\n\n');
}
