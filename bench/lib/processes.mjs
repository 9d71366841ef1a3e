/** Shares the suites out between child processes, and runs those one after another. */

import { spawnSync } from 'node:child_process';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { fail } from '../../scripts/lib/run.mjs';
import { batchJobs } from '../suites/batches.mjs';
import { bridgeJobs } from '../suites/bridges.mjs';
import { browserJobs } from '../suites/browser.mjs';
import { bundleJobs } from '../suites/bundle.mjs';
import { castJobs } from '../suites/casts.mjs';
import { copyJobs } from '../suites/copies.mjs';
import { droppedJobs } from '../suites/dropped.mjs';
import { fileJobs } from '../suites/files.mjs';
import { growthJobs } from '../suites/growth.mjs';
import { handOffJobs } from '../suites/hand-offs.mjs';
import { modelJobs } from '../suites/models.mjs';
import { normaliseJobs } from '../suites/normalise.mjs';
import { pictureJobs } from '../suites/pictures.mjs';
import { servedJobs } from '../suites/served.mjs';
import { stallJobs } from '../suites/stall.mjs';
import { sweepJobs } from '../suites/sweep.mjs';
import { viewJobs } from '../suites/views.mjs';

/** A process reads its thread count once. */
const PROCESSES = [
  { title: 'The sweep on one thread', isSingle: true, suites: [sweepJobs] },
  { title: 'The sweep on all threads', isSingle: false, maySpin: true, suites: [sweepJobs] },
  {
    title: 'Large copies on one thread',
    isSingle: true,
    suites: [copyJobs, castJobs, normaliseJobs],
  },
  { title: 'Large copies on all threads', isSingle: false, suites: [copyJobs] },
  { title: 'Pictures on one thread', isSingle: true, suites: [pictureJobs] },
  { title: 'Without the addon', isSingle: true, suites: [browserJobs, bundleJobs] },
  { title: 'Views and hand-offs', isSingle: false, suites: [viewJobs, handOffJobs] },
  { title: 'Calls between the languages', isSingle: false, suites: [bridgeJobs] },
  { title: 'Batches on one thread', isSingle: true, suites: [batchJobs] },
  { title: 'Files', isSingle: false, suites: [fileJobs, modelJobs] },
  { title: 'Dequantising on one thread', isSingle: true, suites: [modelJobs] },
  { title: 'Served files, and many small ones', isSingle: false, suites: [servedJobs, growthJobs] },
  { title: 'Dropped results', isSingle: false, suites: [droppedJobs] },
  { title: 'Stalls', isSingle: false, suites: [stallJobs] },
];

function environmentOf({ isSingle, maySpin }) {
  return {
    ...process.env,
    ...(isSingle && { STRIDED_NUM_THREADS: '1' }),
    // Idle threads must not spin while another library is timed. Spinning halves the time of
    // PyTorch's short copies, so the sweep allows it where it can see the threads go to sleep.
    OMP_WAIT_POLICY: maySpin && process.platform === 'linux' ? undefined : 'PASSIVE',
    KMP_BLOCKTIME: '0',
    // No copy uses BLAS.
    OPENBLAS_NUM_THREADS: '1',
    OPENBLAS_CORETYPE: undefined,
    OPENBLAS_L2_SIZE: undefined,
    // NumPy and Strided ask for huge pages by default; this gives them to PyTorch too.
    THP_MEM_ALLOC_ENABLE: '1',
  };
}

/**
 * The chosen measurements of one process. Each has an `id`, a `suite`, a `name` and `run()`. Those
 * that share something have the same `finish()`, which ends it after the last of them.
 */
export function jobsOf(index, { quick, only, seed }) {
  const { isSingle, suites } = PROCESSES[index];
  const pattern = new RegExp(only);
  return suites
    .flatMap((suite) => suite({ quick, seed, isSingle }))
    .filter(({ id }) => pattern.test(id));
}

/** The ids of all chosen measurements. */
export function idsOf(options) {
  return PROCESSES.flatMap((_, index) => jobsOf(index, options).map(({ id }) => id));
}

function runChild(index, { quick, only, seed }) {
  const { status, signal, stdout } = spawnSync(
    process.execPath,
    [
      '--expose-gc',
      '--no-concurrent-array-buffer-sweeping',
      fileURLToPath(new URL('../child.mjs', import.meta.url)),
      String(index),
      JSON.stringify({ quick, only, seed }),
    ],
    {
      env: environmentOf(PROCESSES[index]),
      stdio: ['ignore', 'pipe', 'inherit'],
      maxBuffer: 2 ** 26,
    },
  );
  if (status !== 0) fail(`${PROCESSES[index].title}: the process ended with ${signal ?? status}.`);
  return JSON.parse(stdout);
}

function describeMachine() {
  return {
    cpu: os.cpus()[0]?.model.trim() ?? 'unknown CPU',
    cores: os.availableParallelism(),
    memoryBytes: os.totalmem(),
    platform: `${process.platform}-${process.arch}`,
    loadAtStart: os.loadavg()[0],
  };
}

/** Takes the chosen measurements, and gives them with the facts of the run. */
export function measure({ quick, only, seed }) {
  const versions = { 'Node.js': process.versions.node };
  const machine = describeMachine();
  const date = new Date();
  const results = [];
  for (const [index, { title }] of PROCESSES.entries()) {
    if (jobsOf(index, { quick, only, seed }).length === 0) continue;
    console.log(`${title}…`);
    const child = runChild(index, { quick, only, seed });
    results.push(...child.results);
    machine.instructionSet = child.instructionSet;
    Object.assign(versions, child.versions);
  }
  const seconds = (Date.now() - date) / 1000;
  return { date: date.toISOString(), seconds, quick, only, seed, machine, versions, results };
}
