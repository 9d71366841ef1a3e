// Reads the built packages' declarations, as an editor does.
import { join } from 'node:path';
import ts from 'typescript';
import { workspacePackages } from '../../scripts/lib/workspace.mjs';

/** The declaration file of each public entry point, by specifier. */
export const entryPoints = new Map(
  workspacePackages().flatMap(({ directory, manifest }) =>
    Object.entries(manifest.exports)
      .filter(([subpath, entry]) => entry.types && !subpath.startsWith('./internal'))
      .map(([subpath, entry]) => [manifest.name + subpath.slice(1), join(directory, entry.types)]),
  ),
);
entryPoints.delete('@strided/native');

const program = ts.createProgram([...entryPoints.values()], {
  module: ts.ModuleKind.NodeNext,
  lib: ['lib.es2024.d.ts', 'lib.esnext.disposable.d.ts'],
  types: [],
});
const checker = program.getTypeChecker();

function membersOf(type, prefix) {
  return checker
    .getPropertiesOfType(type)
    .filter(({ declarations: [first] = [] }) => {
      if (first === undefined || ts.isPrivateIdentifier(first.name ?? first)) return false;
      const isHidden =
        ts.getCombinedModifierFlags(first) & ts.ModifierFlags.NonPublicAccessibilityModifier;
      return !isHidden && !first.getSourceFile().fileName.includes('/node_modules/');
    })
    .map((member) => prefix + checker.symbolToString(member))
    .sort();
}

/** What an entry point exports, by name: `{ isValue, members }`, with statics as `static name`. */
export function exportsOf(specifier) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(entryPoints.get(specifier)));
  const entries = checker.getExportsOfModule(module).map((exported) => {
    const isAlias = exported.flags & ts.SymbolFlags.Alias;
    const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
    const isTypeOnly = exported.declarations.some(ts.isTypeOnlyImportOrExportDeclaration);
    const members = [];
    if (symbol.flags & ts.SymbolFlags.Class) {
      members.push(...membersOf(checker.getTypeOfSymbol(symbol), 'static '));
    }
    const declared = checker.getDeclaredTypeOfSymbol(symbol);
    if (declared.flags & ts.TypeFlags.Object) members.push(...membersOf(declared, ''));
    const isValue = !isTypeOnly && (symbol.flags & ts.SymbolFlags.Value) !== 0;
    return [exported.name, { isValue, members }];
  });
  return new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The functions and methods of an entry point, as `{ name, meaning, tags }` from their doc comments. */
export function callablesOf(specifier) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(entryPoints.get(specifier)));
  return checker.getExportsOfModule(module).flatMap((exported) => {
    const isAlias = exported.flags & ts.SymbolFlags.Alias;
    const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
    const isClass = symbol.flags & ts.SymbolFlags.Class;
    const types = [
      checker.getDeclaredTypeOfSymbol(symbol),
      isClass && checker.getTypeOfSymbol(symbol),
    ];
    const members = types
      .filter((type) => type && type.flags & ts.TypeFlags.Object)
      .flatMap((type) => checker.getPropertiesOfType(type));
    return [symbol, ...members]
      .filter(({ flags }) => flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Method))
      .filter(
        ({ declarations }) => !declarations[0].getSourceFile().fileName.includes('/node_modules/'),
      )
      .map((each) => ({
        name: each === symbol ? exported.name : `${exported.name}.${checker.symbolToString(each)}`,
        meaning: ts.displayPartsToString(each.getDocumentationComment(checker)),
        tags: Object.fromEntries(
          each.getJsDocTags(checker).map(({ name, text }) => [name, ts.displayPartsToString(text)]),
        ),
      }));
  });
}
