#!/usr/bin/env node
/** The `strided` command. */

import { parseArgs } from 'node:util';
import { StridedError } from '@strided/layout';
import { examine, ownVersion } from './doctor/examine.js';
import { formatReport } from './doctor/report.js';
import { formatListing, inert, inspect } from './inspect.js';

const HELP = `Usage: strided doctor [--json]
       strided inspect FILE [--json]

doctor reports the back end, vector instructions, threads, CUDA driver and devices, Python, libpython
and array libraries that Strided finds, and the fix for each problem.

inspect lists the names, dtypes, shapes and sizes in a .npy, .npz or .safetensors file, or a sharded
model's index or folder, without reading the data.

Options:
  --json         Print the report as JSON
  -h, --help     Print this help
  -v, --version  Print the version

Exit status: 0 if a back end loads (CUDA and Python are optional) or the file opens, 1 if not, 2 for
a wrong command.`;

const options = {
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

function refuse(reason: string): number {
  console.error(`strided: ${inert(reason)}\n\n${HELP}`);
  return 2;
}

function list(path: string, asJson: boolean): number {
  try {
    const listing = inspect(path);
    console.log(inert(asJson ? JSON.stringify(listing, null, 2) : formatListing(listing)));
    return 0;
  } catch (error) {
    if (!(error instanceof StridedError)) throw error;
    console.error(`strided: ${inert(error.message)}`);
    return 1;
  }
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
  if (positionals[0] === 'inspect') {
    if (positionals.length !== 2) return refuse('give inspect one file');
    return list(positionals[1], values.json === true);
  }
  const command = positionals.join(' ');
  if (command !== 'doctor') {
    return refuse(command === '' ? 'give a command' : `there is no command '${command}'`);
  }
  const report = examine();
  console.log(values.json ? JSON.stringify(report, null, 2) : formatReport(report));
  return report.backend === null ? 1 : 0;
}

process.exitCode = main();
