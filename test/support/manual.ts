// Reads the manual, and runs its examples.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import { afterAll, expect } from 'vitest';
import { workspacePackages } from '../../scripts/lib/workspace.mjs';
import { root, runScenario, runSource } from './child.js';
import { simulatedDriverEnv } from './cuda.mjs';

const FENCE = /^( *)```(\w*).*\n([\s\S]*?)^\1```/gm;
const EXTENSIONS = { js: 'mjs', javascript: 'mjs', ts: 'mts', typescript: 'mts' };
const NEEDS_GPU =
  /\b(Device|isAvailable|(Device|Pinned|Managed)MemoryResource|Stream\.fromHandle)\b/;
const NEEDS_DOWNLOAD =
  /import\('(torch|jax)|(import|from) (torch|jax)\b|from_pretrained|await pipeline\('|huggingface\.co/;
/** A line that logs, and its comment. */
const CLAIM = /^\s*console\.log\(.*\);(?: \/\/ +(.*))?$/;
/** In the last release's manual, a comment that opens with anything else is prose or a step's number. */
const OLD_CLAIM =
  /^\s*console\.log\(.*\); \/\/(?! {2,}\d+$) +((?:[[{]|-?\d|true\b|false\b|null\b|ERR_|\w+Array\().*)$/;

/** The page whose blocks are steps in one project, and are run by a test of their own. */
export const TUTORIAL = join('docs', 'tutorial.md');

function markdownIn(folder) {
  const names = readdirSync(join(root, folder)).filter((name) => name.endsWith('.md'));
  return names.map((name) => join(folder, name));
}

/** A page's `{ path, text, prose }`, where `prose` lacks the code blocks. */
export function readPage(path) {
  const text = readFileSync(join(root, path), 'utf8').replaceAll('\r\n', '\n');
  return { path, text, prose: text.replace(FENCE, '') };
}

/** The pages at the root, in docs/, and beside each package. */
export const pages = [
  'docs',
  ...workspacePackages().map(({ directory }) => relative(root, directory)),
]
  .flatMap(markdownIn)
  .map(readPage);

/** Each block of a page. `file` is the name that a comment on its first line gives it. */
export const blocksOf = ({ path, text }) =>
  [...text.matchAll(FENCE)].map(({ 2: language, 3: code, index }) => ({
    place: `${path}:${text.slice(0, index).split('\n').length}`,
    language,
    file: /^(?:#|\/\/) ([\w-]+\.\w+)\n/.exec(code)?.[1],
    code,
  }));

/** Each JavaScript or TypeScript block of a page. A heavy one needs PyTorch, JAX or a model. */
export const examplesOf = (page) =>
  blocksOf(page)
    .filter(({ language }) => language in EXTENSIONS)
    .map(({ place, language, code }) => ({
      place,
      extension: EXTENSIONS[language],
      isHeavy: NEEDS_DOWNLOAD.test(code),
      code,
    }));

const manual = pages.filter(({ path }) => path !== TUTORIAL);

/** The examples of the manual, each once. */
export const examples = manual
  .flatMap(examplesOf)
  .filter(({ code }, at, all) => all.findIndex((other) => other.code === code) === at);

// Inside the checkout, `strided` and the frameworks resolve.
mkdirSync(join(root, '.cache'), { recursive: true });
const scratch = mkdtempSync(join(root, '.cache/examples-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Writes a module where its imports resolve, and gives its path. */
function writeModule(name, source) {
  const path = join(scratch, name.replace(/[^\w.]/g, '-'));
  writeFileSync(path, source);
  return path;
}

for (const { file, code } of manual.flatMap(blocksOf))
  if (file) writeFileSync(join(scratch, file), code);

/** Expects those of `examples` that are TypeScript to compile. */
export function expectNoTypeErrors(examples) {
  const files = examples
    .filter(({ extension }) => extension === 'mts')
    .map(({ place, code }) => writeModule(`${place}.mts`, code));
  expect(files).not.toEqual([]);
  const { config } = ts.readConfigFile(join(root, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  const program = ts.createProgram(files, { ...options, noUnusedLocals: false });
  const host = ts.createCompilerHost(options);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe('');
}

/** What each line says that it prints: in its comment, or else in the comment lines below it. */
export function claimsOf({ code, isOld = false }) {
  const lines = code.split('\n');
  return lines.map((line, at) => {
    if (isOld) return OLD_CLAIM.exec(line)?.[1];
    const [logs, own] = CLAIM.exec(line) ?? [];
    const below = /^(?: *\/\/ .*\n)+/.exec(`${lines.slice(at + 1).join('\n')}\n`)?.[0];
    return logs && (own ?? below?.replace(/^ *\/\/ /gm, '').trimEnd());
  });
}

/** Writes an example whose lines that have claims also print their places. Only TypeScript is compiled. */
function writeMarked(example) {
  const { place, code, extension, isOld } = example;
  const claims = claimsOf(example);
  const marked = code
    .split('\n')
    .map((line, at) => (claims[at] ? line.replace('console.log(', `$$log(${at}, `) : line));
  const log = `function $log(at, ...values) {
    const text = process.getBuiltinModule('node:util').format(...values);
    console.log('\\n@' + JSON.stringify([${JSON.stringify(place)}, at, text]));
  }`;
  const source = [...marked, log].join('\n');
  // The last release told its readers to compile `using`.
  if (extension !== 'mts' && !isOld) return writeModule(`${place}.mjs`, source);
  const compilerOptions = { target: 'es2022', module: 'es2022', verbatimModuleSyntax: true };
  const compiled = ts.transpileModule(source, { compilerOptions, reportDiagnostics: true });
  expect(compiled.diagnostics.map(({ messageText }) => messageText)).toEqual([]);
  return writeModule(`${place}.mjs`, compiled.outputText);
}

function expectClaimsToHold(example, output) {
  const lines = example.code.split('\n');
  const printed = [...output.matchAll(/^@(\[.*)$/gm)]
    .map(([, json]) => JSON.parse(json))
    .filter(([place]) => place === example.place);
  for (const [at, claim] of claimsOf(example).entries()) {
    if (claim === undefined) continue;
    // A line in a loop prints several times, and prose may follow the value.
    const texts = printed.filter(([, line]) => line === at).map(([, , text]) => text);
    const holds = texts.some((text) => opensWith(claim, text));
    const report = `${example.place}: ${lines[at].trim()}\nprinted: ${texts.join('\n')}\n`;
    expect(holds, report).toBe(true);
  }
}

const environmentFor = (code) => (NEEDS_GPU.test(code) ? simulatedDriverEnv() : {});

/** Runs an example in its own process, and expects it to print what its comments say it prints. */
export async function expectExampleToHold(example) {
  const env = environmentFor(example.code);
  expectClaimsToHold(example, await runScenario(writeMarked(example), { env }));
}

/** The same for many short examples, which run in turn in one process, in a folder of their own. */
export async function expectExamplesToHold(examples) {
  const imports = examples.map((each) => `await import('${pathToFileURL(writeMarked(each))}');`);
  const env = environmentFor(examples.map(({ code }) => code).join('\n'));
  const output = await runSource(imports.join('\n'), {
    env,
    cwd: mkdtempSync(join(scratch, 'in-')),
  });
  for (const example of examples) expectClaimsToHold(example, output);
}

function opensWith(claim, text) {
  const characters = [...text.replace(/\s/g, '')].map((each) => each.replace(/[^\w]/, '\\$&'));
  return new RegExp(`^${characters.join('\\s*')}($|[,:;]? +[(a-zA-Z])`).test(claim.trim());
}
