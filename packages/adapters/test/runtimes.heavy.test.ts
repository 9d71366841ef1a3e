import { expect, test } from 'vitest';
import { runScenario } from '../../../test/support/child.js';
import { NODE_MAJORS, nodeBinary } from '../../../test/support/runtimes.js';

test.each(NODE_MAJORS)(
  'the zero-copy table holds, and float16 runs in ONNX Runtime, on Node %i',
  async (major) => {
    const scenario = new URL('support/on-any-node.mjs', import.meta.url);
    const node = await nodeBinary(major);
    expect(await runScenario(scenario, { node })).toContain(`Node ${major}.`);
  },
  400_000,
);
