// A plugin of typedoc, which titles the manual's pages by their headings and groups them as the README's table does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Application, Comment, ReflectionGroup } from 'typedoc';
import { root } from './run.mjs';

/** Each part's title, and the paths of its pages. */
function partsOfManual() {
  const [, table] = readFileSync(join(root, 'README.md'), 'utf8').split('## Docs');
  const rows = [...table.matchAll(/^\| ([^|]+) \| (\[.*)\|/gm)];
  return rows.map(([, title, links]) => [title, links.match(/(?<=]\()[^)]+/g)]);
}

function arrange(project) {
  const pages = new Map(project.documents.map((page) => [`${page.name}.md`, page]));
  const groupOf = (title, children) =>
    Object.assign(new ReflectionGroup(title, project), { children });
  const parts = partsOfManual();
  const unlisted = [...pages.keys()].filter(
    (path) => !parts.some(([, paths]) => paths.includes(path)),
  );
  if (unlisted.length > 0)
    throw new Error(`The README's table of pages lacks ${unlisted.join(', ')}.`);
  project.groups = [
    ...parts.map(([title, paths]) =>
      groupOf(
        title,
        paths.map((path) => pages.get(path)),
      ),
    ),
    groupOf('API reference', project.children),
  ];
  for (const page of pages.values()) {
    [, page.name] = /^# (.*)/.exec(Comment.combineDisplayParts(page.content));
  }
}

export function load(app) {
  // After typedoc's own grouping.
  app.on(Application.EVENT_PROJECT_REVIVE, arrange, -1000);
}
