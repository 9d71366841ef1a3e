import { expect, test } from 'vitest';
import { rustImportViolations } from '../../scripts/lib/rust-imports.mjs';
import { directoryWith } from './projects.js';

function violationsAmong(files, layers?) {
  const entries = Object.entries(files).map(([path, source]) => [`crates/one/src/${path}`, source]);
  return rustImportViolations(directoryWith(Object.fromEntries(entries)), { one: layers });
}

/** A crate in which `a` imports `b`, whose source is given. */
const crateWith = (b) => ({
  'lib.rs': 'mod a; pub mod b; pub use a::{A, A as Renamed}; pub use a::inner::*;',
  'a.rs': `pub mod inner; use crate::b::B; pub struct A(B); pub fn make() {} made_by_a_macro!(Made);
    pub use std::sync::Arc; #[macro_export] macro_rules! bail { () => {} }`,
  'a/inner.rs': 'pub const DEEP: u8 = 0;',
  'b/mod.rs': `pub struct B; ${b}`,
});

test.each([
  ['a use', 'use crate::a::A;'],
  ['a nested use tree', 'use crate::{a::{self, inner::{DEEP as D}}};'],
  ['a glob', 'use super::a::*;'],
  ['a use in a function', 'fn f() { use crate::a::make; }'],
  ['an inline path', 'fn f() { crate::a::make() }'],
  ['an inline path from super', 'fn f(_: *const super::a::A) {}'],
  ['an inline path from self', 'fn f() { self::super::a::make() }'],
  ['an imported module', 'use crate::a as other; fn f() { other::make() }'],
  ['a re-export', 'use crate::A;'],
  ['a renamed re-export', 'fn f() { crate::Renamed::new() }'],
  ['a re-exported glob', 'const N: [u8; 1] = [0; 0..crate::DEEP];'],
  ['a re-export that it also uses', 'pub use crate::a::A; fn f(_: A) {}'],
  ['an item that a macro made', 'use crate::a::Made;'],
  ['an exported macro', 'use crate::bail;'],
  ["a macro's body", 'macro_rules! m { () => { $crate::a::make() } }'],
  ['a module within', 'mod within { use crate::a::A; }'],
  ['code for all but tests', '#[cfg(not(test))] mod real { use crate::a::A; }'],
  ['code between quotes', `fn f<'x>(_: &'x u8) { ('"', crate::a::make(), '"', "\\\\"); }`],
])('a cycle that closes by %s is refused', (_, b) => {
  const cycle = /^crates\/one: import cycle: crate::a -> crate::b -> crate::a \(/;
  expect(violationsAmong(crateWith(b))).toEqual([expect.stringMatching(cycle)]);
});

test.each([
  ['comments', '// crate::a::A\n/// [`crate::a::A`]\n/* /* */ crate::a::A */'],
  ['strings', 'const S: [&str; 2] = ["\\" crate::a::A", r#"" crate::a::A"#];'],
  ['a test module', '#[cfg(test)] mod tests { use crate::a::A; }'],
  ["a test module's file", '#[cfg(test)] #[allow(unused)] pub mod tests;'],
  ['an import for tests', '#[cfg(test)] use crate::a::A;'],
  ['a pure re-export', 'pub(crate) use crate::a::A;'],
  ['a visibility', 'pub(in crate::a) fn f() {}'],
  ["another crate's item", 'use crate::a::Arc; use other::a::A; use ::a::make;'],
])('%s cannot close a cycle', (_, b) => {
  expect(violationsAmong(crateWith(b))).toEqual([]);
});

test('a cycle names the import behind each of its steps', () => {
  expect(violationsAmong(crateWith('mod within { use crate::Renamed; }'))).toEqual([
    'crates/one: import cycle: crate::a -> crate::b -> crate::a ' +
      '(crate::a imports crate::b::B; crate::b::within imports crate::Renamed)',
  ]);
});

test("a parent's own items are in a cycle with a child only if each uses the other", () => {
  const withParent = (code) => ({
    'lib.rs': 'mod outer;',
    'outer/mod.rs': `mod run; pub use run::run; pub struct Shared; ${code}`,
    'outer/run.rs': 'use super::Shared; pub fn run() {} pub fn other() {}',
  });
  expect(violationsAmong(withParent('fn f(run: u8) { x.run() }'))).toEqual([]);
  const cycle = /cycle: crate::outer -> crate::outer::run -> crate::outer \(/;
  for (const code of ['fn f() { run() }', 'fn f() { run::other() }']) {
    expect(violationsAmong(withParent(code))).toEqual([expect.stringMatching(cycle)]);
  }
});

test('a path into a test module is no import of its parent', () => {
  const source = `#[cfg(test)] mod tests; fn f(_: a::A) {}
    mod a { pub struct A { #[cfg(test)] seen: crate::tests::Seen } }`;
  expect(violationsAmong({ 'lib.rs': source })).toEqual([]);
});

test('siblings are in a cycle even if no two of their files are', () => {
  const source = `mod a { pub mod x { use crate::b::x::X; } pub mod y { pub struct Y; } }
    mod b { pub mod x { pub struct X; } pub mod y { use crate::a::y::Y; } }`;
  expect(violationsAmong({ 'lib.rs': source })).toEqual([expect.stringMatching(/cycle/)]);
});

test("every platform's file of a module is read", () => {
  const files = {
    'lib.rs': `mod a { use crate::os::Os; pub struct A; }
      #[cfg_attr(unix, path = "unix.rs")] #[cfg_attr(windows, path = "windows.rs")] mod os;`,
    'unix.rs': 'pub struct Os;',
    'windows.rs': 'pub struct Os(crate::a::A);',
  };
  expect(violationsAmong(files)).toEqual([expect.stringMatching(/crate::os imports crate::a::A/)]);
});

test('a module may import from the layers below it', () => {
  expect(violationsAmong(crateWith(''), [['b'], ['a']])).toEqual([]);
});

test.each([
  [[['a'], ['b']], /crate::a imports crate::b::B, but crate::b is not below crate::a$/],
  [[['a', 'b']], /crate::b is not below crate::a$/],
  [[['a']], /b has no layer/],
  [[['b'], ['a'], ['gone']], /gone is no module/],
])('the layers %j are refused', (layers, reason) => {
  expect(violationsAmong(crateWith(''), layers)).toEqual([expect.stringMatching(reason)]);
});

test("no layer may import the crate's own items", () => {
  const files = { 'lib.rs': 'mod a { use crate::helper; } fn helper() {}' };
  expect(violationsAmong(files, [['a']])).toEqual([expect.stringMatching(/crate is not below/)]);
});
