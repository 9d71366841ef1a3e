// Pairs the packages with an addon of another release, by changing what the real one answers.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runSource } from '../support/child.js';

const { version } = JSON.parse(readFileSync('crates/boundary/protocol.json', 'utf8'));

function failureWith(binary, answer, action) {
  return runSource(`
    import { basename } from 'node:path';
    const { dlopen } = process;
    process.dlopen = (module, path) => {
      dlopen(module, path);
      if (basename(path).startsWith('${binary}.')) module.exports = { ...module.exports, protocol: ${answer} };
    };
    const { StridedMemoryView, startPython } = await import('strided');
    try { ${action}; } catch (error) { console.log(error.code, error.message); }
  `);
}

test.each([
  ['strided', '() => 999', 999, "StridedMemoryView.empty([1], 'int8')", '@strided/buffer'],
  ['strided', '() => 999', 999, 'startPython()', '@strided/buffer'],
  ['strided-python', '() => 999', 999, 'startPython()', '@strided/python'],
])('%s answering %s is refused with both versions', async (binary, answer, found, action, name) => {
  const both = `${name} speaks protocol version ${version}, but its addon speaks version ${found};`;
  expect(await failureWith(binary, answer, action)).toMatch(
    new RegExp(`^ERR_UNAVAILABLE .*${both}`),
  );
});
