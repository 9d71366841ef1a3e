/**
 * Keeps compiled code on disk. An entry is the SHA-256 of the rest, and then JSON. Whatever goes wrong
 * here only costs a compilation.
 */

import { cacheFolder } from '@strided/native';
import { crypto, fs, paths } from './node.js';

/** What the compiler made. */
export interface Output {
  ptx: string;
  cubin: Uint8Array;
  log: string;
  symbols: string[];
}

const MOST_BYTES = 256 * 2 ** 20;
const DIGEST_LENGTH = 64;

/** An entry, or the draft of one. Nothing else in the folder is ever removed. */
const ENTRY = /^[\da-f]{64}(\.[\da-f-]{36})?$/;

function digestOf(text: string): string {
  return crypto().createHash('sha256').update(text).digest('hex');
}

/** `undefined` unless only this user can write there: an entry is code that will be run. */
function privateFolder(): string | undefined {
  const folder = cacheFolder('kernels');
  fs().mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = fs().statSync(folder);
  return !process.geteuid || (uid === process.geteuid() && (mode & 0o022) === 0)
    ? folder
    : undefined;
}

/** The name of the entry for everything that decides the compiler's output. */
export function keyOf(inputs: unknown): string {
  return digestOf(JSON.stringify(['kernels 1', inputs]));
}

/** `undefined` if there is no such entry, or it is damaged. */
export function readEntry(key: string): Output | undefined {
  try {
    const folder = privateFolder();
    if (folder === undefined) return undefined;
    const text = fs().readFileSync(paths().join(folder, key), 'utf8');
    const json = text.slice(DIGEST_LENGTH);
    if (!text.startsWith(digestOf(key + json))) return undefined;
    const output = JSON.parse(json);
    return { ...output, cubin: Buffer.from(output.cubin, 'base64') };
  } catch {
    return undefined;
  }
}

/** Removes the oldest entries that are past the limit. */
function prune(folder: string): void {
  const entries = fs()
    .readdirSync(folder)
    .flatMap((name) => {
      const path = paths().join(folder, name);
      const facts = ENTRY.test(name) && fs().statSync(path, { throwIfNoEntry: false });
      return facts ? [{ path, size: facts.size, time: facts.mtimeMs }] : [];
    });
  let bytes = 0;
  for (const { path, size } of entries.sort((a, b) => b.time - a.time)) {
    bytes += size;
    if (bytes > MOST_BYTES) fs().rmSync(path, { force: true });
  }
}

/** Other processes see all of the entry or none. */
export function writeEntry(key: string, output: Output): void {
  try {
    const folder = privateFolder();
    if (folder === undefined) return;
    const json = JSON.stringify({ ...output, cubin: Buffer.from(output.cubin).toString('base64') });
    const path = paths().join(folder, key);
    const draft = `${path}.${crypto().randomUUID()}`;
    try {
      fs().writeFileSync(draft, digestOf(key + json) + json, { mode: 0o600, flag: 'wx' });
      fs().renameSync(draft, path);
    } finally {
      fs().rmSync(draft, { force: true });
    }
    prune(folder);
  } catch {
    // The disk is full or read-only, or there is no home.
  }
}
