/** Sorts a proxy's keys. `_strided/members.py` says what each kind means. */

import { ELLIPSIS, parseIndex, Slice, type Term } from '@strided/layout/internal';
import { type Encoded, helper, helperCall } from '../addon/addon.js';
import * as helpers from '../generated/python-helper.js';
import { TUPLE } from '../generated/python-tag.js';

/** What to call in Python for one kind of key. */
interface Helpers {
  get: number;
  set: number;
  has: number;
  delete: number;
}

/** A key that is no plain name. */
export interface Key {
  helpers: Helpers;
  key: Encoded;
  /** Its meaning as an index string, if it has one. */
  index: [] | [Encoded];
}

const OF_INTEGER: Helpers = {
  get: helpers.GET_INDEX,
  set: helpers.SET_INDEX,
  has: helpers.HAS_INDEX,
  delete: helpers.DELETE_INDEX,
};
const OF_OTHER: Helpers = {
  get: helpers.GET_KEY,
  set: helpers.SET_KEY,
  has: helpers.HAS_KEY,
  delete: helpers.DELETE_KEY,
};

/** These are identifiers, but between an array's brackets they were values. */
const VALUE_WORDS = ['None', 'newaxis', 'null', 'undefined', 'true', 'false', 'NaN', 'Infinity'];

/** The key as Python must be given it; `undefined` for a plain name. */
export function keyOf(key: string): Key | undefined {
  if (/^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(key) && !VALUE_WORDS.includes(key)) return;
  if (!/^(?:0|-?[1-9]\d*)$/.test(key)) return { helpers: OF_OTHER, key, index: indexOf(key) };
  return { helpers: OF_INTEGER, key: key.length < 16 ? Number(key) : BigInt(key), index: [] };
}

/** Test frameworks and React look for such keys on any value, and must find nothing. */
export function isProbe(key: string): boolean {
  return key.startsWith('$$') || key.startsWith('@@');
}

function indexOf(text: string): Key['index'] {
  let terms: Encoded[];
  try {
    terms = parseIndex(text).map(termOf);
  } catch {
    return [];
  }
  return [text.includes(',') ? [TUPLE, ...terms] : terms[0]];
}

function termOf(term: Term): Encoded {
  if (term === ELLIPSIS) return helper(helpers.ELLIPSIS);
  return term instanceof Slice ? helperCall(helpers.SLICE, term.start, term.stop, term.step) : term;
}
