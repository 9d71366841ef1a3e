import { expect, test } from 'vitest';
import { runSource } from '../support/child.js';
import { CONTRACT } from './contract.js';
import { entryPoints, exportsOf } from './declarations.js';

const specifiers = [...entryPoints.keys()];
const reexported = specifiers.filter((specifier) => /^@strided\/(?!adapters)/.test(specifier));

/** Node loads it, so that each package exists once. */
const load = process.getBuiltinModule('node:module').createRequire(import.meta.url);

test('the public names of each package are those of the snapshot', async () => {
  const lines = specifiers
    .filter((specifier) => specifier !== 'strided')
    .flatMap((specifier) => [
      specifier,
      ...[...exportsOf(specifier)].map(([name, { isValue, members }]) => {
        const list = members.length > 0 ? `: ${members.join(', ')}` : '';
        return `  ${isValue ? '' : 'type '}${name}${list}`;
      }),
    ]);
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('public-names.txt');
});

test.each(Object.entries(CONTRACT))('%s has every promised name', (specifier, promised) => {
  const [declared, module] = [exportsOf(specifier), load(specifier)];
  const values = [...declared].filter(([, { isValue }]) => isValue).map(([name]) => name);
  expect(Object.keys(module).filter((name) => name !== '__esModule')).toEqual(values);
  expect([...declared.keys()]).toEqual(expect.arrayContaining(Object.keys(promised)));
  for (const [name, list] of Object.entries(promised)) {
    const missing = list
      .split(/,\s+/)
      .filter((member) => member !== '' && !declared.get(name).members.includes(member));
    expect(missing, name).toEqual([]);
  }
});

test('strided re-exports every package but native and the adapters, and adds nothing', () => {
  const names = new Set(reexported.flatMap((specifier) => [...exportsOf(specifier).keys()]));
  expect([...exportsOf('strided').keys()]).toEqual([...names].sort());
  for (const specifier of reexported) {
    for (const [name, value] of Object.entries(load(specifier))) {
      expect(load('strided')[name], name).toBe(value);
    }
  }
});

test('importing strided and reading a view loads no addon, and a copy loads one', async () => {
  const output = await runSource(`
    import { StridedMemoryView } from 'strided';
    const addons = () => process.report.getReport().sharedObjects.filter((path) => path.endsWith('.node'));
    const view = StridedMemoryView.from(Uint8Array.of(1, 2, 3)).sliced('::-1');
    console.log(view.toArray().join(), addons().length);
    StridedMemoryView.empty([3], 'uint8').copyFrom(view);
    console.log(addons().length);
  `);
  expect(output).toBe('3,2,1 0\n1\n');
});
