// Chooses where the results go.
import { mkdir, stat } from 'node:fs/promises';
import { basename, extname, resolve } from 'node:path';

/** Has `write` write a file under out/, stepping aside if that name leads to the input. */
export async function save(extension, input, write) {
  const name = input === undefined ? 'sunset' : basename(input, extname(input));
  const stem = [...name].slice(0, 50).join('');
  const source = input === undefined ? null : await stat(input, { bigint: true });
  for (let count = 1; ; count++) {
    const path = resolve('out', `${stem}-strided${count > 1 ? `-${count}` : ''}.${extension}`);
    const existing = await stat(path, { bigint: true }).catch(() => null);
    if (existing && existing.ino === source?.ino && existing.dev === source.dev) continue;
    try {
      await mkdir('out', { recursive: true });
      await write(path);
      return path;
    } catch (error) {
      const { code } = error.cause ?? error;
      throw new Error(`cannot write ${path} (${code}); run this from another directory`);
    }
  }
}
