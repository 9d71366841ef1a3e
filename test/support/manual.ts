// Reads the manual, and runs its examples.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ts from 'typescript';
import { afterAll, expect } from 'vitest';
import { workspacePackages } from '../../scripts/lib/workspace.mjs';
import { root, runScenario } from './child.js';
import { simulatedDriverEnv } from './cuda.mjs';

const FENCE = /^( *)```(\w*).*\n([\s\S]*?)^\1```/gm;
const EXTENSIONS = { js: 'mjs', javascript: 'mjs', ts: 'mts', typescript: 'mts' };
const NEEDS_GPU =
  /\b(Device|isAvailable|(Device|Pinned|Managed)MemoryResource|Stream\.fromHandle)\b/;
const NEEDS_DOWNLOAD =
  /import\('(torch|jax)|(import|from) (torch|jax)\b|from_pretrained|await pipeline\('/;
/** A line that logs, with a comment that opens with a value, not prose or an aligned step number. */
const CLAIM =
  /^\s*console\.log\(.*\); \/\/(?! {2,}\d+$) +((?:[[{]|-?\d|true\b|false\b|null\b|ERR_|\w+Array\().*)$/;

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

/** Each JavaScript or TypeScript block of a page. A heavy one needs PyTorch, JAX or a model. */
export const examplesOf = ({ path, text }) =>
  [...text.matchAll(FENCE)]
    .filter(([, , language]) => language in EXTENSIONS)
    .map(({ 2: language, 3: code, index }) => ({
      place: `${path}:${text.slice(0, index).split('\n').length}`,
      extension: EXTENSIONS[language],
      isHeavy: NEEDS_DOWNLOAD.test(code),
      code,
    }));

/** The examples of the manual, each once. */
export const examples = pages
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

/** Runs an example in its own process, and expects it to print what its comments say it prints. */
export async function expectExampleToHold({ place, code }) {
  const lines = code.split('\n');
  const claims = lines.map((line) => CLAIM.exec(line)?.[1]);
  const marked = lines.map((line, at) =>
    claims[at] ? line.replace('console.log(', `$$log(${at}, `) : line,
  );
  const log = `function $log(at, ...values) {
    console.log('\\n@' + JSON.stringify([at, process.getBuiltinModule('node:util').format(...values)]));
  }`;
  const compilerOptions = { target: 'es2022', module: 'es2022', verbatimModuleSyntax: true };
  const compiled = ts.transpileModule([...marked, log].join('\n'), {
    compilerOptions,
    reportDiagnostics: true,
  });
  expect(compiled.diagnostics.map(({ messageText }) => messageText)).toEqual([]);

  const env = NEEDS_GPU.test(code) ? simulatedDriverEnv() : {};
  const output = await runScenario(writeModule(`${place}.mjs`, compiled.outputText), { env });
  const printed = [...output.matchAll(/^@(\[.*)$/gm)].map(([, json]) => JSON.parse(json));
  for (const [at, claim] of claims.entries()) {
    if (claim === undefined) continue;
    // A line in a loop prints several times, and prose may follow the value.
    const texts = printed.filter(([line]) => line === at).map(([, text]) => text);
    const holds = texts.some((text) => opensWith(claim, text));
    expect(holds, `${lines[at].trim()}\nprinted: ${texts.join('\n')}\n`).toBe(true);
  }
}

function opensWith(claim, text) {
  const characters = [...text.replace(/\s/g, '')].map((each) => each.replace(/[^\w]/, '\\$&'));
  return new RegExp(`^${characters.join('\\s*')}($|[,:;]? +[(a-zA-Z])`).test(claim);
}
