// Reads a Rust crate's tree of modules from its tokens: what each declares, imports and mentions.
// Nothing is compiled, so the code of every platform is seen, and so are the bodies of macros.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const TOKEN = new RegExp(
  [
    /\/\/.*|\/\*/,
    /[bc]?r(#*)"[\s\S]*?"\1/,
    /[bc]?"(?:\\[\s\S]|[^"\\])*"/,
    /b?'(?:\\.[^']*|[^'\\])'/,
    /'?\w+|::|\.\.|\S/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

const ITEMS = new Set(['const', 'enum', 'fn', 'static', 'struct', 'trait', 'type', 'union']);

const isName = (token) => /^[A-Za-z_]\w*$/.test(token ?? '');

/** The offset past the block comment that opens just before `start`. They nest. */
function endOfComment(source, start) {
  let depth = 1;
  for (const mark of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  return source.length;
}

/** Without comments. A string or a character is one token. */
function tokensOf(source) {
  const [tokens, pattern] = [[], new RegExp(TOKEN)];
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    if (match[0] === '/*') pattern.lastIndex = endOfComment(source, pattern.lastIndex);
    else if (!match[0].startsWith('//')) tokens.push(match[0]);
  }
  return tokens;
}

const nestingOf = (token) => Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token));

/** Walks through tokens. */
class Cursor {
  #at = 0;

  constructor(tokens) {
    this.tokens = tokens;
  }

  peek(offset = 0) {
    return this.tokens[this.#at + offset];
  }

  next() {
    return this.tokens[this.#at++];
  }

  /** Passes `token`, if that comes next. */
  skip(token) {
    return this.peek() === token && Boolean(this.next());
  }

  /** Passes the bracket that comes next and its partner, and gives what is between them. */
  group() {
    const start = this.#at;
    let depth = 0;
    do depth += nestingOf(this.next());
    while (depth > 0 && this.peek());
    return this.tokens.slice(start + 1, this.#at - 1);
  }

  /** Passes names that are joined by `::`, and gives them. */
  path() {
    const names = [this.next()];
    while (this.peek() === '::' && isName(this.peek(1))) {
      this.next();
      names.push(this.next());
    }
    return names;
  }
}

/** The leaves of a `use` tree, as `{ path, name }`. A glob's name is `*`. */
function leavesOf(cursor, prefix = []) {
  if (cursor.skip('::') && prefix.length === 0) return leavesOf(cursor, ['::']);
  cursor.skip('$');
  if (cursor.skip('*')) return [{ path: prefix, name: '*' }];
  if (cursor.peek() === '{') {
    const [inner, leaves] = [new Cursor(cursor.group()), []];
    for (; inner.peek(); inner.skip(',')) leaves.push(...leavesOf(inner, prefix));
    return leaves;
  }
  const path = [...prefix, ...cursor.path()];
  if (cursor.peek() === '::') return leavesOf(cursor, path);
  if (path.at(-1) === 'self' && path.length > 1) path.pop();
  return [{ path, name: cursor.skip('as') ? cursor.next() : path.at(-1) }];
}

/** Passes attributes and a visibility. Each attribute is given as text without spaces. */
function readPreamble(cursor) {
  const attributes = [];
  while (cursor.peek() === '#' && cursor.peek(1) === '[') {
    cursor.next();
    attributes.push(cursor.group().join(''));
  }
  const isPublic = cursor.skip('pub');
  if (isPublic && cursor.peek() === '(' && /^(crate|super|self|in)$/.test(cursor.peek(1))) {
    cursor.group();
  }
  return { attributes, isPublic };
}

const isForTests = (attributes) => attributes.some((text) => /^cfg\((all\()?test\b/.test(text));

function emptyModule(name, parent) {
  return {
    name,
    parent,
    children: new Map(),
    testModules: new Set(),
    items: new Set(),
    uses: [],
    mentions: [],
  };
}

/** The module at the top of `module`'s tree. */
export const crateOf = (module) => (module.parent ? crateOf(module.parent) : module);

/** The names that lead from the crate to `module`. */
export const pathOf = (module) => (module.parent ? [...pathOf(module.parent), module.name] : []);

function readFile(module, file, folder) {
  readTokens(module, tokensOf(readFileSync(file, 'utf8')), { file, folder });
}

/** Reads what follows `mod`. A name that has a body for each platform gets them all. */
function readChild(parent, cursor, attributes, { file, folder }) {
  const name = cursor.next();
  const body = cursor.peek() === '{' ? cursor.group() : undefined;
  if (isForTests(attributes)) {
    parent.testModules.add(name);
    return;
  }
  const child = parent.children.get(name) ?? emptyModule(name, parent);
  parent.children.set(name, child);
  const own = join(folder, name);
  if (body) return readTokens(child, body, { file, folder: own });
  const named = [...attributes.join().matchAll(/\bpath="([^"]+)"/g)];
  for (const [, path] of named) {
    const other = join(dirname(file), path);
    readFile(child, other, dirname(other));
  }
  if (named.length === 0) {
    readFile(child, existsSync(`${own}.rs`) ? `${own}.rs` : join(own, 'mod.rs'), own);
  }
}

/** Reads what follows `macro_rules!`. An exported macro is as if the crate re-exported it. */
function readMacroName(module, cursor, attributes) {
  const name = cursor.next();
  module.items.add(name);
  if (attributes.includes('macro_export')) {
    crateOf(module).uses.push({ name, path: ['self', ...pathOf(module), name], isPublic: true });
  }
}

/** `place` has the `file` that the tokens are from, and the `folder` of the module's children. */
function readTokens(module, tokens, place) {
  const cursor = new Cursor(tokens);
  let depth = 0;
  while (cursor.peek()) {
    const { attributes, isPublic } = readPreamble(cursor);
    const before = cursor.peek(-1);
    if (!isName(cursor.peek())) {
      depth += nestingOf(cursor.next());
    } else if (cursor.peek(1) !== '<' && cursor.skip('use')) {
      const leaves = leavesOf(cursor).map((leaf) => ({ ...leaf, isPublic }));
      if (!isForTests(attributes)) module.uses.push(...leaves);
    } else if (isName(cursor.peek(1)) && cursor.skip('mod')) {
      readChild(module, cursor, attributes, place);
    } else if (cursor.skip('macro_rules') && cursor.skip('!')) {
      readMacroName(module, cursor, attributes);
    } else if (ITEMS.has(before)) {
      const path = cursor.path();
      // `*const Type` declares nothing.
      if (cursor.peek(-2 * path.length - 1) === '*') module.mentions.push(path);
      else if (depth === 0) module.items.add(path[0]);
    } else {
      const path = cursor.path();
      const isMember = before === '.' || before === '::';
      const isLabel = path.length === 1 && cursor.peek() === ':' && /^[a-z_]/.test(path[0]);
      if (!isMember && !isLabel) module.mentions.push(path);
    }
  }
}

/**
 * The module in `file`, a crate's `lib.rs` or `main.rs`, without its test modules. Each module has:
 * - `name`, `parent`, and `children` by name;
 * - `testModules`, the names of the children that are left out;
 * - `items`, the names that it defines;
 * - `uses`, a `{ path, name, isPublic }` for each leaf of its `use` trees;
 * - `mentions`, every other path in its code, even of one name.
 */
export function readCrate(file) {
  const crate = emptyModule('crate');
  readFile(crate, file, dirname(file));
  return crate;
}
