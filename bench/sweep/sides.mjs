/** The two sides of a case from cases.mjs, for Strided and for Python, at the same addresses. */

import { readFileSync } from 'node:fs';
import { batched } from '../lib/javascript.mjs';
import { block, shaped } from '../lib/memory.mjs';
import { Scope } from '../lib/python.mjs';

const SETUP = `${readFileSync(new URL('arrays.py', import.meta.url), 'utf8')}
copy = Copy(blocks, types, shape, axes)`;

/** A source and a target that hold any of the cases. One pair serves them all, so all get huge pages. */
export function blocksFor(cases) {
  const room = Math.max(2 ** 24, ...cases.map(({ bytes }) => bytes));
  return [block(room), block(room)];
}

/** Fills the source. Gives Strided's `idiom`, the `output` that it writes, and a `scope` that has `copy`. */
export function sidesOf({ from, to, shape, axes }, [source, target]) {
  const blocks = [source.view, target.view];
  const scope = new Scope(SETUP, { blocks, types: [from, to], shape, axes });
  const src = shaped(source, from, shape).permuted(axes);
  const dst = shaped(target, to, src.shape);
  const options = { cast: true };
  const isRight = () => scope.value('copy.is_right()');
  const idiom =
    from === to
      ? batched('dst.copyFrom(src)', [src], (view) => dst.copyFrom(view), isRight)
      : batched('dst.copyFrom(src, cast)', [src], (view) => dst.copyFrom(view, options), isRight);
  return { idiom, scope, isRight, output: target.bytes.subarray(0, dst.size * dst.itemsize) };
}
