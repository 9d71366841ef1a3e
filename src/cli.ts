#!/usr/bin/env node
/** The `strided` command. */

import { parseArgs } from 'node:util';
import { StridedError } from '@strided/layout';
import { examine, ownVersion } from './doctor/examine.js';
import { formatReport } from './doctor/report.js';
import { changeEnvironment } from './environment/command.js';
import { convert } from './files/convert.js';
import { formatListing, listingAsJson, listingOf } from './files/inspect.js';
import { openNamed } from './files/open.js';
import { inert, UsageError } from './terminal.js';
import { writeTypes } from './types/command.js';

const HELP = `Usage: strided doctor [--json]
       strided inspect FILE [--json]
       strided convert FILE OUT [--dtype D] [--max-shard-size 2GB] [--skip-unreadable]
       strided python add PACKAGE... | remove PACKAGE... | sync
       strided types [FILE.py | MODULE]... [--check] [--out FILE]

doctor reports the back end, vector instructions, threads, CUDA driver and devices, Python, libpython
and array libraries that Strided finds, and the fix for each problem.

inspect lists the names, dtypes, shapes and sizes in FILE, without reading the data. FILE is the path
or the URL of a .npy, .npz, .safetensors or GGUF file, a PyTorch checkpoint or a sharded model's index.
It may also be a model's folder.

convert saves the tensors of FILE as OUT, which is a .safetensors, .npz or .npy file, or else a folder
for a model as Transformers loads it.

python keeps the project's Python packages, by uv, in pyproject.toml, uv.lock and .venv. add and remove
change the list, and sync installs it on another machine. Each takes uv's options too, such as
--python 3.12.

types writes strided-python.d.ts, which gives py.import() the types of these Python files and installed
modules. With no names, it takes those of the last time.

Options:
  --json              Print the report as JSON
  --dtype D           Save floating-point and quantised tensors as D, such as bfloat16
  --max-shard-size S  The most that one file of the folder holds; 5GB by default
  --skip-unreadable   Leave out what cannot be read, such as a checkpoint's Python objects
  --header 'N: V'     Send this header to the URL's own server; it may be repeated
  --check             Write nothing, and fail if the types are out of date
  --out FILE          Where the types go; the project's root by default
  -h, --help          Print this help
  -v, --version       Print the version

Exit status: 0 if a back end loads (CUDA and Python are optional) or the command has done its work, 1
if not, 2 for a wrong command.`;

const options = {
  json: { type: 'boolean' },
  dtype: { type: 'string' },
  'max-shard-size': { type: 'string' },
  'skip-unreadable': { type: 'boolean' },
  header: { type: 'string', multiple: true },
  check: { type: 'boolean' },
  out: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Values = ReturnType<typeof parseArgs<{ options: typeof options }>>['values'];

interface Command {
  options: (keyof typeof options)[];
  /** Gives the exit status, if that is not 0. */
  run(args: string[], values: Values): Promise<number | undefined>;
}

const COMMANDS: Record<string, Command> = {
  doctor: {
    options: ['json'],
    async run(args, { json }) {
      if (args.length > 0) throw noCommand(['doctor', ...args]);
      const report = examine();
      console.log(json ? JSON.stringify(report, null, 2) : formatReport(report));
      return report.backend === null ? 1 : 0;
    },
  },
  inspect: {
    options: ['json', 'header'],
    async run(args, { json, header = [] }): Promise<undefined> {
      if (args.length !== 1) throw new UsageError('give inspect one file');
      using file = await openNamed(args[0], header);
      console.log(inert((json ? listingAsJson : formatListing)(listingOf(file))));
    },
  },
  convert: {
    options: ['dtype', 'max-shard-size', 'skip-unreadable', 'header'],
    async run(args, values): Promise<undefined> {
      if (args.length !== 2)
        throw new UsageError('give convert a file to read, and where to write');
      const { dtype, 'max-shard-size': maxShardSize, header: headers = [] } = values;
      const skipsUnreadable = values['skip-unreadable'] === true;
      await convert({ from: args[0], to: args[1], dtype, maxShardSize, skipsUnreadable, headers });
    },
  },
  types: {
    options: ['check', 'out'],
    async run(args, { check = false, out }): Promise<undefined> {
      await writeTypes(args, { check, out });
    },
  },
};

/** A word may be a URL, whose query is not shown. */
function noCommand(words: string[]): UsageError {
  const text = words.map((word) => word.replace(/\?.*/s, '')).join(' ');
  return new UsageError(text === '' ? 'give a command' : `there is no command '${text}'`);
}

function parse(): { values: Values; positionals: string[] } {
  const { values, positionals } = parseArgs({ options, strict: false });
  for (const [name, value] of Object.entries(values)) {
    if (!Object.hasOwn(options, name)) throw new UsageError(`there is no option '${name}'`);
    const { type } = options[name as keyof typeof options];
    if ([value].flat().some((each) => typeof each !== type))
      throw new UsageError(`--${name} takes ${type === 'string' ? 'a' : 'no'} value`);
  }
  return { values: values as Values, positionals };
}

async function main(): Promise<number | undefined> {
  const [first, ...rest] = process.argv.slice(2);
  // Its options are uv's.
  if (first === 'python' && !rest.some((word) => word === '-h' || word === '--help')) {
    return void (await changeEnvironment(rest));
  }
  const { values, positionals } = parse();
  if (values.help || values.version) return void console.log(values.help ? HELP : ownVersion());
  const [name = '', ...args] = positionals;
  if (!Object.hasOwn(COMMANDS, name)) throw noCommand(positionals);
  const stray = Object.keys(values).find((key) => !COMMANDS[name].options.includes(key as never));
  if (stray !== undefined) throw new UsageError(`${name} has no option '${stray}'`);
  return COMMANDS[name].run(args, values);
}

process.exitCode = await main().catch((error) => {
  if (!(error instanceof UsageError || error instanceof StridedError)) throw error;
  console.error(
    `strided: ${inert(error.message)}${error instanceof UsageError ? `\n\n${HELP}` : ''}`,
  );
  return error instanceof UsageError ? 2 : 1;
});
