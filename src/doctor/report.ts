/** What `strided doctor` finds, and how it is shown. */

import type { MemoryInfo } from '@strided/cuda';
import type { PythonReport } from '@strided/python';

/** A part of Strided that can be missing. Only the addon is needed by every program that copies. */
export type Part = 'addon' | 'cuda' | 'python';

/** Something that does not work, and what to do about it. */
export interface Problem {
  part: Part;
  problem: string;
  fix: string;
}

/** What `strided doctor --json` prints. */
export interface Report {
  version: string;
  runtime: string;
  platform: string;
  /** What copies; `null` if nothing can. */
  backend: 'addon' | 'javascript' | null;
  addon: { instructionSet: string; threads: number } | null;
  cuda: {
    /** The newest version of CUDA that the driver supports. */
    driverVersion: string;
    devices: { id: number; name: string; computeCapability: string; memory: MemoryInfo }[];
  } | null;
  python: Omit<PythonReport, 'problems' | 'usable'> & { starts: boolean };
  problems: Problem[];
}

type Row = [label: string, value: string];

const HEADINGS: Record<Part, string> = {
  addon: 'Problem',
  cuda: 'Only if you need a GPU',
  python: 'Only if you need Python',
};

function addonRows({ backend, addon }: Report): Row[] {
  const choice = 'javascript, as STRIDED_BACKEND asks; slower, and with no DLPack, Python or CUDA';
  const row: Row = ['Back end', backend === 'javascript' ? choice : (backend ?? 'none')];
  if (addon === null) return [row, ['Addon', 'not loaded']];
  return [
    row,
    ['Addon', 'loaded'],
    ['Vector instructions', addon.instructionSet],
    ['Threads', `${addon.threads}`],
  ];
}

function cudaRows({ addon, cuda }: Report): Row[] {
  if (cuda === null) return [['CUDA driver', addon === null ? 'needs the addon' : 'unavailable']];
  const gib = (bytes: number) => (bytes / 2 ** 30).toFixed(1);
  return [
    ['CUDA driver', `for CUDA ${cuda.driverVersion}`],
    ...cuda.devices.map(({ id, name, computeCapability, memory }): Row => {
      const free = `${gib(memory.free)} of ${gib(memory.total)} GiB free`;
      return [`CUDA device ${id}`, `${name}, compute capability ${computeCapability}, ${free}`];
    }),
  ];
}

function pythonRows({ python }: Report): Row[] {
  const reason: Row = ['Chosen since', python.reason];
  if (python.version === null) return [['Python', `not found as ${python.executable}`], reason];
  const libraries = Object.entries(python.libraries).map((library) => library.join(' '));
  return [
    [
      'Python',
      `${python.version} at ${python.executable}${python.starts ? '' : ' (does not start)'}`,
    ],
    ['Environment', python.environment ?? "none; Python's own packages"],
    reason,
    ['libpython', python.libpython ?? 'not found'],
    ['Array libraries', libraries.join(', ') || 'none'],
  ];
}

/** The report as text for a terminal. */
export function formatReport(report: Report): string {
  const rows = [...addonRows(report), ...cudaRows(report), ...pythonRows(report)];
  const problems = report.problems.map(
    ({ part, problem, fix }) => `${HEADINGS[part]}: ${problem}\n  Fix: ${fix}`,
  );
  return [
    `strided ${report.version} on ${report.runtime}, ${report.platform}`,
    rows.map(([label, value]) => `${label.padEnd(21)}${value}`).join('\n'),
    ...(problems.length > 0 ? problems : ['No problems found.']),
  ].join('\n\n');
}
