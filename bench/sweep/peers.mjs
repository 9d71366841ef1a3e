/** The entrants NumPy, PyTorch and OpenCV, with the ways that peers.py gives them. */

import { readFileSync } from 'node:fs';
import { Scope } from '../lib/python.mjs';

const SETUP = readFileSync(new URL('peers.py', import.meta.url), 'utf8');

/** The `entrants` for the sides of a case, and `close()`. A peer with no way to do it is left out. */
export function peersOf({ scope, isRight }) {
  const finder = new Scope(SETUP, { copy: scope.value('copy') });
  const scopes = [finder];
  const idiomsOf = (peer) =>
    [...finder.value(`ways_of('${peer}', copy.dense, copy.axes, copy.dst)`)].map((way) => {
      const own = new Scope('globals().update(way[1])', { way });
      scopes.push(own);
      const idiom = own.idiom(own.value('way[0]'), 'True');
      return { ...idiom, check: () => idiom.check() && isRight() };
    });
  const entrants = [
    ['NumPy', idiomsOf('NumPy')],
    ...['PyTorch', 'OpenCV'].map((peer) => [peer, finder.optional(peer, '', () => idiomsOf(peer))]),
  ];
  return {
    entrants: Object.fromEntries(entrants.filter(([, idioms]) => idioms.length > 0)),
    close() {
      for (const each of scopes) each.close();
    },
  };
}
