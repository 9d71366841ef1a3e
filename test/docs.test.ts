import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readManifest } from '../scripts/lib/workspace.mjs';
import { root } from './support/child.js';
import {
  claimsOf,
  examples,
  expectExampleToHold,
  expectNoTypeErrors,
  pages,
  readPage,
} from './support/manual.js';

describe('examples', () => {
  const light = examples.filter(({ isHeavy }) => !isHeavy);
  test.concurrent.each(light.map((example) => [example.place, example]))('%s holds', (_, example) =>
    expectExampleToHold(example),
  );

  test.each([
    ['throws', "import { missing } from 'strided';", /does not provide an export/],
    ['prints another value', 'console.log([1, 2]); // [ 1, 3 ]', /printed: \[ 1, 2 ]/],
    ['prints another text', "console.log('cat'); // dog", /printed: cat/],
    ['prints other lines', "console.log('a\\nb');\n// a\n// c", /printed: a\nb/],
    ['needs a compiler', 'const n: number = 1;', /SyntaxError/],
    ['prints part of the value', 'console.log(1); // 1 2', /printed: 1/],
  ])('one that %s is caught', async (place, code, reason) => {
    await expect(expectExampleToHold({ place, code })).rejects.toThrow(reason);
  });

  test('each shows a result', () => {
    const silent = examples.filter((example) => !claimsOf(example).some(Boolean));
    expect(silent.map(({ place }) => place)).toEqual([]);
  });

  test('those in TypeScript have no type errors', () => {
    expectNoTypeErrors(examples);
  });
});

/** The anchors that GitHub gives a page's headings. */
function anchorsOf({ prose }) {
  return [...prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page, link) {
  const [file, anchor] = link.split('#');
  const path = file === '' ? page.path : join(dirname(page.path), decodeURI(file));
  if (!existsSync(join(root, path))) return false;
  return (
    anchor === undefined || !path.endsWith('.md') || anchorsOf(readPage(path)).includes(anchor)
  );
}

test('every relative link leads to a file, and to a heading in it', () => {
  const links = pages.flatMap((page) =>
    [...page.prose.replace(/`.*?`/g, '').matchAll(/(?:]\(|\b(?:src|srcset|href)=")([^\s)"]+)/g)]
      .map(([, link]) => ({ page, link }))
      .filter(({ link }) => !/^\w+:/.test(link)),
  );
  expect(links).not.toEqual([]);
  const broken = links.filter(({ page, link }) => !resolves(page, link));
  expect(broken.map(({ page, link }) => `${page.path}: ${link}`)).toEqual([]);
});

test('every `npm run` command exists', () => {
  const { scripts } = readManifest(root);
  const commands = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/npm run (?:-\S+ )*([\w:-]*\w)/g)].map(([, name]) => ({ path, name })),
  );
  expect(commands).not.toEqual([]);
  expect(commands.filter(({ name }) => !(name in scripts))).toEqual([]);
});
