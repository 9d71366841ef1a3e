/** Opens the file that a command names. */

import { openTensorsAsync, type TensorFile } from '@strided/files';
import { UsageError } from '../terminal.js';

/** Whether an argument is a URL, and not a path. */
export function isUrl(text: string): boolean {
  return /^(https?|file):\/\//i.test(text);
}

function headerOf(text: string): [string, string] {
  const colon = text.indexOf(':');
  if (colon <= 0) throw new UsageError("--header takes a name and a value, as 'Name: value'");
  return [text.slice(0, colon), text.slice(colon + 1)];
}

/** `headers` are the values of `--header`. No message repeats them, or the URL. */
export function openNamed(text: string, headers: string[]): Promise<TensorFile> {
  if (isUrl(text) && !URL.canParse(text)) throw new UsageError('the URL is not well formed');
  if (!isUrl(text) && headers.length > 0) throw new UsageError('--header is only for a URL');
  return openTensorsAsync(isUrl(text) ? new URL(text) : text, {
    headers: headers.length > 0 ? headers.map(headerOf) : undefined,
  });
}
