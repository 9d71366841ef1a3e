/**
 * Frees cycles through both heaps, such as `job.on_step = () => job.n`. For one collection, Python's
 * hold on such callbacks is replaced by a mirror of its objects in JavaScript, which V8 can judge.
 */

import { backend } from '@strided/buffer/internal/backend';
import { addCycleCollector, collectOnce } from '@strided/buffer/internal/memory';
import { addon, helperCall } from '../addon/addon.js';
import * as helpers from '../generated/python-helper.js';
import type { Bridge } from '../values/bridge.js';
import { isFailure } from '../values/decode.js';
import type { Reference } from '../values/reference.js';
import { discard } from './promises.js';

const handleOf = ({ handle }: Reference): number => handle;

function objectAt(objects: Map<number, unknown[]>, number: number): unknown[] {
  return objects.get(number) ?? (objects.set(number, []).get(number) as unknown[]);
}

/** None of its variables may outlive it. So it makes no closure, which V8's compiler could hold on to. */
function mirrorInto(bridge: Bridge, mirror: WeakMap<Reference, unknown[]>): boolean {
  const references = backend().collector.watchedWith(addon.releaseAll) as Reference[];
  const found = addon.findCycles(references.map(handleOf));
  // Python has shut down, or has no stack left.
  if (isFailure(found)) {
    discard(bridge, found);
    return false;
  }
  const [edges, proxies, callbacks]: number[][] = bridge.decode(found);
  const objects = new Map<number, unknown[]>();
  for (let at = 0; at < edges.length; at += 2)
    objectAt(objects, edges[at]).push(objectAt(objects, edges[at + 1]));
  for (let at = 0; at < callbacks.length; at += 2)
    objectAt(objects, callbacks[at]).push(callbacks[at + 1]);
  for (let at = 0; at < proxies.length; at += 2) {
    mirror.set(references[proxies[at]], objectAt(objects, proxies[at + 1]));
  }
  if (callbacks.length > 0) addon.loosenCallbacks();
  return callbacks.length > 0;
}

/** The mirror, for as long as it must stand. */
const standing = new Set<object>();

/** It runs after a full collection, which has let plain garbage go with its callbacks still alive. */
function collectCycles(bridge: Bridge): void {
  const mirror = new WeakMap<Reference, unknown[]>();
  let hasFreed = false;
  const tighten = (): void => {
    hasFreed = addon.tightenCallbacks() || hasFreed;
    standing.delete(mirror);
  };
  standing.add(mirror);
  try {
    if (mirrorInto(bridge, mirror)) collectOnce(tighten);
  } finally {
    tighten();
  }
  // The objects may be in cycles of Python's own too.
  if (hasFreed) bridge.evaluate(helperCall(helpers.COLLECT));
}

let isCollecting = false;

/** From now on, cycles are looked for. There can be none before a function has been passed. */
export function collectCyclesOf(bridge: Bridge): void {
  if (!isCollecting) addCycleCollector(() => collectCycles(bridge));
  isCollecting = true;
}
