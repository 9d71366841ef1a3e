import { classOfOtherCopy } from './installed-copies.js';

/** The key that Node, Deno and Bun call for `console.log`; using it needs no import. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

/** The key under which a function, such as a Python proxy, may give better words for itself. */
export const DESCRIPTION: unique symbol = Symbol('description');

const MAX_TEXT = 80;
const MAX_ITEMS = 16;
const MAX_DEPTH = 2;

function clipped(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}...` : text;
}

function withArticle(name: string): string {
  return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${clipped(name)}`;
}

function renderArray(items: readonly unknown[], depth: number): string {
  if (depth > MAX_DEPTH) return '[...]';
  let text = '';
  let shown = 0;
  for (; shown < items.length && shown < MAX_ITEMS && text.length < 2 * MAX_TEXT; shown++) {
    text += `${shown > 0 ? ', ' : ''}${render(items[shown], depth + 1)}`;
  }
  return shown < items.length ? `[${text}, ... ${items.length - shown} more]` : `[${text}]`;
}

function render(value: unknown, depth: number): string {
  if (typeof value === 'string') return `'${JSON.stringify(clipped(value)).slice(1, -1)}'`;
  if (typeof value === 'bigint') {
    // Writing out all the digits of a huge one would take minutes.
    return BigInt.asIntN(1024, value) === value ? `${clipped(String(value))}n` : 'a huge bigint';
  }
  const other = classOfOtherCopy(value);
  if (other !== undefined) {
    return `${withArticle(other)} of another copy of Strided (two copies are loaded; run \`npm dedupe\`)`;
  }
  if (typeof value === 'function')
    return (value as { [DESCRIPTION]?: string })[DESCRIPTION] ?? 'a function';
  if (typeof value !== 'object' || value === null) return clipped(String(value));
  if (Array.isArray(value)) return renderArray(value, depth);
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  if (typeof name !== 'string' || name === '' || name === 'Object') return 'an object';
  return withArticle(name);
}

/** A short rendering of any value for an error message. It never throws or calls `toString`. */
export function describe(value: unknown): string {
  try {
    return render(value, 0);
  } catch {
    // A revoked proxy or a throwing getter must not replace the error being reported.
    return 'an object';
  }
}

/** The message of whatever was thrown, which may be an error of any realm. */
export function messageOf(thrown: unknown): string {
  const message = typeof thrown === 'object' ? (thrown as Error | null)?.message : undefined;
  return typeof message === 'string' ? message : describe(thrown);
}
