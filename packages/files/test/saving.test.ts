// A save replaces its file whole, or not at all.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { memoryStats } from '@strided/buffer';
import {
  encodeNpy,
  encodeSafetensors,
  loadNpy,
  saveNpy,
  saveNpyAsync,
  saveNpz,
  saveNpzAsync,
  saveSafetensors,
  saveSafetensorsAsync,
} from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { root, withSmallMount } from '../../../test/support/child.js';
import { linuxTest, posixTest } from '../../../test/support/declared.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { isWindows } from '../../../test/support/platform.mjs';
import { file, newDirectory } from './support.js';

const SAVES = ['saveNpy(path, a)', 'saveNpz(path, { a })', 'saveSafetensors(path, { a })'];
const IMPORTS = `
  import * as fs from 'node:fs';
  import { StridedMemoryView as View, saveNpy, saveNpyAsync, saveNpz, saveNpzAsync, saveSafetensors, saveSafetensorsAsync } from 'strided';
`;

test.each(SAVES)('killing %s leaves the old file whole', async (save) => {
  const path = file('old', 'old content');
  const source = `${IMPORTS}
    const [path, a] = [process.argv[1], View.zeros([1], 'int8').broadcastTo([2 ** 31])];
    ${save};`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', source, path], {
    cwd: root,
  });
  const written = () =>
    readdirSync(dirname(path)).some((name) => statSync(`${dirname(path)}/${name}`).size > 1e6);
  await expect
    .poll(written, { timeout: 60_000, interval: 2 })
    .toBe(true)
    .finally(() => child.kill('SIGKILL'));
  expect([await once(child, 'exit'), readFileSync(path, 'utf8')]).toEqual([
    [null, 'SIGKILL'],
    'old content',
  ]);
});

linuxTest('a full disk is ERR_IO, and leaves the old file and nothing else', async () => {
  const folder = newDirectory();
  const saves = SAVES.flatMap((save) => [save, save.replace('(', 'Async(')]);
  const source = `${IMPORTS}
    const [path, a] = [${JSON.stringify(`${folder}/old`)}, View.zeros([2 ** 22], 'int8')];
    fs.writeFileSync(path, 'old content');
    for (const save of [${saves.map((save) => `async () => ${save}`)}]) {
      const { code, cause } = await save().catch((error) => error);
      console.log(code, cause.code, fs.readdirSync(${JSON.stringify(folder)}).join(), fs.readFileSync(path, 'utf8'));
    }`;
  expect(await withSmallMount(folder, source)).toBe('ERR_IO ENOSPC old old content\n'.repeat(6));
});

test('a refused save changes nothing', async () => {
  const path = file('old', 'old content');
  const bad = View.zeros([1], 'float8_e3m4');
  for (const saving of [
    saveNpyAsync(path, bad),
    saveNpzAsync(path, { a: new Uint8Array(1), bad }),
    saveSafetensorsAsync(path, { bad }),
  ]) {
    await expectRejection(saving, 'ERR_DTYPE');
  }
  expect([readdirSync(dirname(path)), readFileSync(path, 'utf8')]).toEqual([
    ['old'],
    'old content',
  ]);
  expectError(
    () => saveNpy(`${path}/a.npy`, new Uint8Array(1)),
    'ERR_IO',
    isWindows ? /ENOENT/ : /ENOTDIR/,
  );
  expectError(() => saveNpy(dirname(path), new Uint8Array(1)), 'ERR_IO', /EISDIR/);
  expectError(() => saveNpy(new Uint8Array(1), path), 'ERR_ARGUMENT');
});

test('an unknown option is refused by every call that writes, and changes nothing', async () => {
  const [path, a, odd] = [file('old', 'old content'), new Uint8Array(1), { append: true }];
  const refusal = ['ERR_ARGUMENT', /unknown option 'append'/];
  expectError(() => saveNpy(path, a, odd), ...refusal);
  await expectRejection(saveNpyAsync(path, a, odd), ...refusal);
  expectError(() => encodeNpy(a, odd), ...refusal);
  expectError(() => encodeSafetensors({ a }, odd), ...refusal);
  for (const save of [saveNpz, saveSafetensors])
    expectError(() => save(path, { a }, odd), ...refusal);
  for (const save of [saveNpzAsync, saveSafetensorsAsync])
    await expectRejection(save(path, { a }, odd), ...refusal);
  expect(readFileSync(path, 'utf8')).toBe('old content');
});

posixTest(
  "a save keeps a link a link and the file's permissions, and takes the longest name",
  () => {
    const [target, link, dangling] = [file('x'.repeat(255), 'old'), file('link'), file('dangling')];
    chmodSync(target, 0o660);
    symlinkSync(target, link);
    symlinkSync('new.npy', dangling);
    for (const path of [link, dangling]) saveNpy(path, Uint8Array.of(5));
    expect(
      [link, dangling].map((path) => [lstatSync(path).isSymbolicLink(), loadNpy(path).get(0)]),
    ).toEqual(Array(2).fill([true, 5]));
    expect(statSync(target).mode & 0o777).toBe(0o660);
  },
);

posixTest('a pipe is written to, and not replaced', async () => {
  const pipe = file('pipe');
  await once(spawn('mkfifo', [pipe]), 'exit');
  const received = spawn('cat', [pipe]).stdout.toArray();
  await saveNpyAsync(pipe, Uint8Array.of(5));
  expect([Buffer.concat(await received), statSync(pipe).isFIFO()]).toEqual([
    Buffer.from(encodeNpy(Uint8Array.of(5))),
    true,
  ]);
});

posixTest.each([false, true])(
  'a pipe gets the same archive as a file (compress: %s)',
  async (compress) => {
    const [pipe, path] = [file('pipe'), file('a.npz')];
    const arrays = { a: new Int32Array(2 ** 16).map((_, i) => i), b: Uint8Array.of(5) };
    await once(spawn('mkfifo', [pipe]), 'exit');
    const received = spawn('cat', [pipe]).stdout.toArray();
    for (const each of [pipe, path]) await saveNpzAsync(each, arrays, { compress });
    expect(Buffer.concat(await received).equals(readFileSync(path))).toBe(true);
  },
);

test('an async save holds its array, which may be closed at once', async () => {
  const [path, before] = [file('a.npy'), memoryStats()];
  const view = View.zeros([2 ** 22], 'int32').fill(3);
  const saves = [saveNpyAsync(path, view), saveNpyAsync(path, view.sliced('::-1'))];
  view.close();
  await Promise.all(saves);
  expect(memoryStats().bytes).toBeLessThanOrEqual(before.bytes);
  expect([loadNpy(path).get(-1), readdirSync(dirname(path))]).toEqual([3, ['a.npy']]);
});
