/** A deliberate change to what the last release documented. Its upgrade step is in a changeset too. */
export interface Break {
  change: string;
  upgrade: string;
  /** The place of the release's example that shows it, as `docs/views.md:6`. */
  example?: string;
  /** Or else a program that follows the release's prose. {@link PREAMBLE} comes before it. */
  code?: string;
  /** What the old program now ends with; `null` if it was given a wrong value, and now gets the right one. */
  error: RegExp | null;
  /** The upgrade step, as the text to find in the program and the text to put there. */
  edit: [string, string];
}

/** What each program can use: `View`, `strided`, `fs`, and `at(name)` for a new file's path. */
export const PREAMBLE = `
  import fs from 'node:fs';
  import { tmpdir } from 'node:os';
  import { join } from 'node:path';
  import * as strided from 'strided';
  const View = strided.StridedMemoryView;
  const folder = fs.mkdtempSync(join(tmpdir(), 'strided-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true }));
  const at = (name) => join(folder, name);
`;
