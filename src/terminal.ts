/** Text for a terminal. */

/** Escapes, as JSON does, all that a terminal would act on, and keeps the lines. */
export function inert(text: string): string {
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/(?!\n)[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped);
}

/** Text as it is if that is plain, and else in quotes. A path of Windows keeps its single backslashes. */
export function shown(text: string): string {
  return /^[^\s"\p{C}]+$/u.test(text) ? text : JSON.stringify(text).replaceAll('\\\\', '\\');
}

/** A number of bytes, for people. */
export function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return power === 0
    ? `${bytes} B`
    : `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'[power - 1]}iB`;
}

/** A count of tensors, and their size. */
export function totalText(count: number, bytes: number): string {
  return `${count} ${count === 1 ? 'tensor' : 'tensors'}, ${sizeText(bytes)}`;
}

/** A mistake in the command itself, which is followed by the help. */
export class UsageError extends Error {}
