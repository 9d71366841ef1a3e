#!/usr/bin/env node
/** The `strided` command. */

import { parseArgs } from 'node:util';
import { examine, ownVersion } from './doctor/examine.js';
import { formatReport } from './doctor/report.js';

const HELP = `Usage: strided doctor [--json]

Reports the addon, vector instructions, threads, CUDA driver and devices, Python, libpython and
array libraries that Strided finds, and the fix for each problem.

Options:
  --json         Print the report as JSON
  -h, --help     Print this help
  -v, --version  Print the version

Exit status: 0 if the addon loads (CUDA and Python are optional), 1 if not, 2 for a wrong command.`;

const options = {
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

function refuse(reason: string): number {
  console.error(`strided: ${reason}\n\n${HELP}`);
  return 2;
}

function main(): number {
  const { values, positionals } = parseArgs({ options, strict: false });
  for (const [name, value] of Object.entries(values)) {
    if (!Object.hasOwn(options, name)) return refuse(`there is no option '${name}'`);
    if (value !== true) return refuse(`--${name} takes no value`);
  }
  if (values.help || values.version) {
    console.log(values.help ? HELP : ownVersion());
    return 0;
  }
  const command = positionals.join(' ');
  if (command !== 'doctor') {
    return refuse(command === '' ? 'give a command' : `there is no command '${command}'`);
  }
  const report = examine();
  console.log(values.json ? JSON.stringify(report, null, 2) : formatReport(report));
  return report.addon === null ? 1 : 0;
}

process.exitCode = main();
