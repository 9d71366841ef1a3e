// Takes the measurements of one process of lib/processes.mjs, and prints them as JSON.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { native } from '@strided/native';
import { jobsOf } from './lib/processes.mjs';
import { pythonVersions } from './lib/python.mjs';

const [index, options] = process.argv.slice(2).map((text) => JSON.parse(text));
const threads = native().threadCount();
const results = [];
const versions = {};

const jobs = jobsOf(index, options);
for (const { id, run, finish: _, ...facts } of jobs) {
  if (process.stderr.isTTY) process.stderr.write(`${id}\x1b[K\r`);
  try {
    const { versions: used, ...result } = await run();
    Object.assign(versions, used);
    results.push({ id, ...facts, threads, ...result });
  } catch (cause) {
    throw new Error(`${id} failed`, { cause });
  }
  // Finalizers run only between turns; one measurement must not pay for another's garbage.
  await nextTurn();
}
for (const finish of new Set(jobs.map((job) => job.finish))) await finish?.();
if (process.stderr.isTTY) process.stderr.write('\x1b[K');
const instructionSet = native().instructionSet();
console.log(
  JSON.stringify({ results, instructionSet, versions: { ...versions, ...pythonVersions() } }),
);
