/** Joins small reads that are asked for together, and lie close, into one request. */

import { onAbort } from '@strided/layout/internal';
import { type Chunks, joined } from './ranges.js';

/** A read of up to this size may share a request. */
export const SMALL_READ = 2 ** 21;

const MERGED_BYTES = 2 ** 23;

/** The most that is fetched unasked between two reads, which covers a zip archive's padding. */
const WIDEST_GAP = 2 ** 12;

interface Read {
  start: number;
  end: number;
  signal: AbortSignal | undefined;
  resolve(bytes: Uint8Array): void;
  reject(error: unknown): void;
}

interface Group {
  start: number;
  end: number;
  reads: Read[];
}

function groupsOf(reads: Read[]): Group[] {
  const groups: Group[] = [];
  for (const read of reads.sort((a, b) => a.start - b.start)) {
    const last = groups.at(-1);
    if (last && read.start <= last.end + WIDEST_GAP && read.end - last.start <= MERGED_BYTES) {
      last.end = Math.max(last.end, read.end);
      last.reads.push(read);
    } else groups.push({ start: read.start, end: read.end, reads: [read] });
  }
  return groups;
}

type Request = (start: number, end: number, signal: AbortSignal) => Chunks;

/** The request goes on for as long as any of its reads is wanted. */
async function send({ start, end, reads }: Group, request: Request): Promise<void> {
  const controller = new AbortController();
  let wanted = reads.length;
  const listeners = reads.map(({ signal, reject }) =>
    onAbort(signal, () => {
      reject(signal?.reason);
      if (--wanted === 0) controller.abort();
    }),
  );
  try {
    const bytes = await joined(request(start, end, controller.signal), end - start);
    for (const read of reads) read.resolve(bytes.subarray(read.start - start, read.end - start));
  } catch (error) {
    for (const read of reads) read.reject(error);
  } finally {
    for (const forget of listeners) forget();
  }
}

/** Gives a function that reads a small range. It collects the calls of one turn. */
export function merging(
  request: Request,
): (start: number, end: number, signal: AbortSignal | undefined) => Promise<Uint8Array> {
  const waiting: Read[] = [];
  const sendAll = (): void => {
    for (const group of groupsOf(waiting.splice(0))) void send(group, request);
  };
  return (start, end, signal) =>
    new Promise((resolve, reject) => {
      if (waiting.push({ start, end, signal, resolve, reject }) === 1) queueMicrotask(sendAll);
    });
}
