/** The files beside a model's weights that Transformers needs to load it. */

import { constants, copyFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { StridedError } from '@strided/layout';

const COMPANION =
  /^((\w+_)?config\.json|tokenizer\.(json|model)|vocab\.(json|txt)|merges\.txt|(spiece|sentencepiece\.bpe)\.model|special_tokens_map\.json|added_tokens\.json|chat_template\.(json|jinja))$/;

/** Copies those of the folder `from`, and replaces none. It gives what it copied, and what differs and was kept. */
export function copyCompanions(from: string, to: string): { copied: string[]; kept: string[] } {
  const [copied, kept]: string[][] = [[], []];
  try {
    const names = statSync(from).isDirectory() ? readdirSync(from) : [];
    for (const name of names.filter((each) => COMPANION.test(each))) {
      const [source, target] = [join(from, name), join(to, name)];
      if (!existsSync(target)) {
        copyFileSync(source, target, constants.COPYFILE_EXCL);
        copied.push(name);
      } else if (!readFileSync(source).equals(readFileSync(target))) kept.push(name);
    }
  } catch (cause) {
    const message = `the weights were saved, but not all the files beside them: ${(cause as Error).message}`;
    throw new StridedError('ERR_IO', message, { cause });
  }
  return { copied, kept };
}
