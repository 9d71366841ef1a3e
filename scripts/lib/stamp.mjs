import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './run.mjs';

function digestOf(inputs) {
  const hash = createHash('sha256').update(`${process.platform}-${process.arch}`);
  for (const input of inputs) hash.update(readFileSync(join(root, input)));
  return hash.digest('hex');
}

/**
 * Runs `action` unless it has succeeded since `inputs` last changed, and tells whether it has now.
 * The stamp lies inside what the action makes, so deleting that runs it again.
 */
export function unlessDone(stamp, inputs, action) {
  const path = join(root, stamp);
  if (existsSync(path) && readFileSync(path, 'utf8') === digestOf(inputs)) return true;
  if (!action()) return false;
  writeFileSync(path, digestOf(inputs));
  return true;
}
