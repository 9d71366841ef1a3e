/** A run as sections, each `{ title, text, rows }` with a heading row, for a terminal or Markdown. */

import { digits, duration, percent, speedUp, times, where } from './figures.mjs';

function cellOf(timing, format) {
  if (timing === undefined) return '-';
  if (timing.unable !== undefined) return timing.unable;
  if (timing.q1 === undefined) return format(timing.median);
  const spread = Math.round((50 * (timing.q3 - timing.q1)) / timing.median);
  return `${format(timing.median)} ±${spread}%`;
}

/** A row for each result: its timings, then each ratio of `[heading, peers, format]` that it has. */
function rowsOf(results, formatOf, ratios) {
  const names = [...new Set(results.flatMap(({ timings }) => Object.keys(timings)))];
  const shown = ratios.filter(([, peers]) => results.some((result) => speedUp(result, peers)));
  const rows = results.map((result) => [
    result.name,
    ...names.map((name) => cellOf(result.timings[name], formatOf(result))),
    ...shown.map(([, peers, format = times]) => {
      const ratio = speedUp(result, peers);
      return ratio === undefined ? '-' : format(ratio);
    }),
  ]);
  return [['Case', ...names, ...shown.map(([heading]) => heading)], ...rows];
}

function copySection(results, threading, destination) {
  const copies = where(results, { suite: 'copy', threading, destination });
  const threads = threading === 'one-thread' ? 'one thread' : `all threads (${copies[0]?.threads})`;
  const speedOf = (result) => (ns) => digits(result.bytes / ns);
  return {
    title: `Copies on ${threads}, ${destination} destination`,
    text: 'GB/s of output. memcpy and NumPy always have one thread.',
    isLong: true,
    rows: rowsOf(copies, speedOf, [
      ['Of memcpy', ['memcpy'], percent],
      ['vs Python', ['NumPy', 'PyTorch']],
      ['vs JS libraries', ['ndarray', 'stdlib']],
    ]),
  };
}

function timeSection(results, suite, title, peers = []) {
  const ratios = peers.map((peer) => [`vs ${peer}`, [peer]]);
  return { title, rows: rowsOf(where(results, { suite }), () => duration, ratios) };
}

function conditionsOf({ date, seconds, quick, busy, only, machine, versions }) {
  const { cpu, cores, memoryBytes, platform, instructionSet, loadAtStart } = machine;
  const present = Object.entries(versions).filter(([, version]) => version !== null);
  return [
    `${cpu}, ${cores} cores (${instructionSet} kernels), ${Math.round(memoryBytes / 2 ** 30)} GiB, ${platform}.`,
    `${present.map((entry) => entry.join(' ')).join(', ')}.`,
    `Run on ${date.slice(0, 10)} in ${Math.round(seconds)} s; the load average was ${digits(loadAtStart)} at the start.`,
    versions.PyTorch === null &&
      'PyTorch is not installed, so it was not measured; `npm run bench -- --heavy` installs it.',
    versions['cuda.core'] === null && 'cuda.core is not installed, so it was not measured.',
    quick && 'This is a quick run: its sizes are too small for the figures or verdicts to count.',
    busy && 'These are the fastest samples; the JSON and the chart have the medians.',
    only !== '' && `Only what matches ${only} was run, so a verdict may rest on part of its cases.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function targetSection(run) {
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
    ...['one-thread', 'all-threads'].flatMap((threading) =>
      ['reused', 'fresh'].map((destination) => copySection(results, threading, destination)),
    ),
    timeSection(results, 'normalise', 'Normalising an image, one thread', ['NumPy', 'JS loop']),
    timeSection(
      results.filter(({ timings }) => timings),
      'javascript',
      'Without the addon',
      ['ndarray', 'JS loop'],
    ),
    timeSection(results, 'small', 'Small float32 copies, by number of elements', ['NumPy']),
    timeSection(results, 'layout', 'Layout operations', ['cuda.core']),
    ...where(results, { suite: 'view' }).map((result) =>
      timeSection([result], 'view', `View of a ${result.name}`),
    ),
    timeSection(results, 'bridge', 'Calls between the languages', ['pymport', 'node-calls-python']),
    timeSection(results, 'batch', 'Batches, one thread', ['NumPy', 'JS loop']),
    timeSection(
      results.filter(({ group }) => group === 'load' || group === 'save'),
      'file',
      'Files',
      ['NumPy', 'safetensors'],
    ),
    timeSection(results, 'scaling', 'Ten times the data'),
    timeSection(results, 'startup', 'Importing @strided/memoryview'),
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

/** Sections for a page; a long table is folded away. */
export function asMarkdown(sections) {
  const blocks = sections.flatMap(({ title, text, isLong, rows: [heading, ...rows] }) => {
    const lines = [heading, heading.map(() => '---'), ...rows].map(
      (row) => `| ${row.join(' | ')} |`,
    );
    const table = lines.join('\n');
    const folded = `<details><summary>${rows.length} cases</summary>\n\n${table}\n\n</details>`;
    return [`### ${title}`, text, isLong ? folded : table];
  });
  return blocks.filter(Boolean).join('\n\n');
}
