// Runs a module in a realm with the language's globals alone, where only the built files of this
// package can be imported, and prints its default export.

import { readFileSync } from 'node:fs';
import { createContext, SourceTextModule } from 'node:vm';

const context = createContext();
const built = new Map(
  ['./index.js', './internal.js'].map((name) => {
    const source = readFileSync(new URL(`../../dist/${name}`, import.meta.url), 'utf8');
    return [name, new SourceTextModule(source, { context })];
  }),
);
const program = new SourceTextModule(process.argv[2], { context });
await program.link((specifier) => built.get(specifier));
await program.evaluate();
console.log(JSON.stringify(program.namespace.default));
