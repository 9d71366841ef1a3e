/** Reads the Python literals that a .npy header is written in. Nothing is evaluated. */

import { DEEPEST_NESTING } from '../limits.js';

/** Tuples and lists are both arrays. An integer past 2^53 is `Infinity`. */
export type Literal = string | number | boolean | null | Literal[] | Map<Literal, Literal>;

/** Throws, for a fault at a place in the text. */
export type Fail = (at: number, cause: string) => never;

/** Enough for the largest record. */
const MOST_VALUES = 2 ** 20;

const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const WORDS: Record<string, Literal> = { True: true, False: false, None: null };
const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
  "'": "'",
  '"': '"',
};

function unescaped(text: string): string {
  return text.replace(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|.)/gs,
    (whole, code: string) => {
      if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
      return code.length > 1
        ? String.fromCodePoint(Number.parseInt(code.slice(1), 16))
        : (ESCAPES[code] ?? whole);
    },
  );
}

/** The one value that `text` holds. */
export function parseLiteral(text: string, fail: Fail): Literal {
  let at = 0;
  let values = 0;

  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match !== null) at = pattern.lastIndex;
    return match;
  };
  const skip = (mark: string): boolean => {
    take(/[ \t\r\n]*/y);
    if (!text.startsWith(mark, at)) return false;
    at += mark.length;
    return true;
  };

  const string = (quote: string): string => {
    const start = at;
    while (at < text.length && text[at] !== quote) at += text[at] === '\\' ? 2 : 1;
    if (at >= text.length) fail(start - 1, 'a string never ends');
    return unescaped(text.slice(start, at++));
  };

  const container = (opener: string, depth: number): Literal => {
    if (depth >= DEEPEST_NESTING)
      fail(at, `it is past the limit of ${DEEPEST_NESTING} nested brackets`);
    const [closer, items, entries] = [
      CLOSERS[opener],
      [] as Literal[],
      new Map<Literal, Literal>(),
    ];
    let hasComma = true;
    while (!skip(closer)) {
      if (!hasComma) fail(at, `expected ',' or '${closer}'`);
      const item = value(depth + 1);
      if (opener !== '{') items.push(item);
      else entries.set(item, skip(':') ? value(depth + 1) : fail(at, "expected ':'"));
      hasComma = skip(',');
    }
    // With no comma, `(3)` is 3.
    return opener === '{'
      ? entries
      : opener === '(' && items.length === 1 && !hasComma
        ? items[0]
        : items;
  };

  const value = (depth: number): Literal => {
    if (++values > MOST_VALUES) fail(at, `it is past the limit of ${MOST_VALUES} values`);
    skip('');
    const [, opener, quote, digits, word] =
      take(/([([{])|[uUb]?(['"])|(-?\d+)L?|(True|False|None)/y) ??
      fail(at, 'expected a string, an integer, a boolean or a bracket');
    if (opener) return container(opener, depth);
    if (quote) return string(quote);
    if (word) return WORDS[word];
    return Number.isSafeInteger(Number(digits)) ? Number(digits) : Number.POSITIVE_INFINITY;
  };

  const result = value(0);
  // Some writers pad with zeros.
  take(/[ \t\r\n\0]*/y);
  return at === text.length ? result : fail(at, 'there is more after its end');
}
