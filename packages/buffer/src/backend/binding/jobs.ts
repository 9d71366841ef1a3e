/** Hands jobs to the addon. */

import type { Job } from '../contract.js';
import { COPY } from '../generated/job.js';
import type { CopyJob } from '../jobs/copy.js';
import { addon, settled } from './addon.js';
import { lengthOfSettings, writeSettings } from './copy-settings.js';
import { List, numbersFor } from './list.js';
import { writeOperand } from './operands.js';

function listOf(job: Job, blocks: boolean): List {
  const list = new List();
  list.number(job.type);
  list.number(Number(blocks));
  job.encode(list);
  return list;
}

/** A small copy would spend most of its time on a list, so its operands go in the scratch array. */
function runCopy({ dst, src, settings }: CopyJob): void {
  writeOperand(0, dst);
  writeOperand(1, src);
  const to = dst.storage;
  const from = src.storage;
  if (settings === undefined) {
    addon.copy(to.array, from.array, to, from);
  } else {
    const numbers = numbersFor(lengthOfSettings(settings));
    writeSettings(numbers, 0, settings);
    addon.copyWith(to.array, from.array, numbers, settings.stream, to, from);
  }
}

/** The operands go along unread, to keep what they keep alive from being collected. */
export function run(job: Job, blocks = false): void {
  if (job.type === COPY && !blocks) {
    runCopy(job as CopyJob);
  } else {
    const { numbers, arrays } = listOf(job, blocks);
    addon.runJob(numbers, arrays, job.stream, job);
  }
}

/** Runs it on the libuv pool. */
export function start(job: Job): Promise<void> {
  const { numbers, arrays } = listOf(job, true);
  return settled(addon.startJob(numbers, arrays, job.stream));
}
