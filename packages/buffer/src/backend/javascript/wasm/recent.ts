/** Remembers the last few decisions, since the frames of a video or the parts of a batch repeat them. */

import type { Axis, Plan } from '../plan.js';

const KEPT = 8;

interface Decision {
  readonly axes: readonly Axis[];
  readonly key: unknown;
  readonly result: unknown;
}

const decisions: Decision[] = [];

function isSame(axes: readonly Axis[], others: readonly Axis[]): boolean {
  return (
    axes.length === others.length &&
    axes.every(({ extent, dst, src, term }, at) => {
      const other = others[at];
      return (
        extent === other.extent && dst === other.dst && src === other.src && term === other.term
      );
    })
  );
}

/** What `decide` gives. That depends only on the plan's axes and on `key`, which no other function takes. */
export function recalled<K, R>(plan: Plan, key: K, decide: (plan: Plan, key: K) => R): R {
  for (const known of decisions)
    if (known.key === key && isSame(known.axes, plan.axes)) return known.result as R;
  const result = decide(plan, key);
  if (decisions.unshift({ axes: plan.axes, key, result }) > KEPT) decisions.pop();
  return result;
}
