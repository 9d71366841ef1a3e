// One version of Node runs every test. The extra ones skip slow parts whose outcome cannot depend on it.
import assert from 'node:assert/strict';

/** The variables that tell a child process that it is on an extra version. */
export const EXTRA_NODE = { STRIDED_TEST_EXTRA_NODE: '1' };

export const isExtraNode = process.env.STRIDED_TEST_EXTRA_NODE === '1';

/** The named cases, less those in `alikeOnEveryNode` if this is an extra version. */
export function forThisNode(cases, alikeOnEveryNode) {
  for (const name of alikeOnEveryNode) assert.ok(name in cases, `there is no case "${name}"`);
  const skipped = isExtraNode ? alikeOnEveryNode : [];
  return Object.fromEntries(Object.entries(cases).filter(([name]) => !skipped.includes(name)));
}
