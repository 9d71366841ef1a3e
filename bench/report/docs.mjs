/** Writes a run into the documentation. */

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chartOf } from './chart.mjs';
import {
  asMarkdown,
  bridgeSection,
  browserPictureSection,
  browserSection,
  droppedSection,
  fileSection,
  pictureSection,
  summarySection,
  targetSection,
} from './tables.mjs';

const START = '<!-- figures: written by `npm run bench -- --update-docs` -->';
const END = '<!-- end of figures -->';

/** Rewrites performance.svg in `folder`, and what stands between the markers of performance.md. */
export function updateDocs(folder, run) {
  const file = join(folder, 'performance.md');
  const page = readFileSync(file, 'utf8');
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`${file} needs the lines ${START} and ${END}`);
  const sections = [
    summarySection,
    pictureSection,
    browserPictureSection,
    browserSection,
    fileSection,
    bridgeSection,
    droppedSection,
    targetSection,
  ];
  const figures = asMarkdown(sections.map((sectionOf) => sectionOf(run)));
  writeFileSync(file, `${page.slice(0, start)}${START}\n\n${figures}\n\n${page.slice(end)}`);
  writeFileSync(join(folder, 'performance.svg'), chartOf(run));
}
