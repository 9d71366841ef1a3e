import { join } from 'node:path';
import { expect, test } from 'vitest';
import { strictFlags } from '../../../test/support/c-addon.mjs';
import { root, runProgram } from '../../../test/support/child.js';
import { nodeBinary } from '../../../test/support/runtimes.js';

// node-api-headers leaves the experimental API out; only a Node's own headers have it.
test.each([22, 24])("the header builds with Node %d's experimental API", async (major) => {
  const include = join(await nodeBinary(major), '../../include/node');
  const flags = ['-isystem', include, ...strictFlags, '-fsyntax-only', '-DNAPI_EXPERIMENTAL'];
  flags.push('-DNODE_API_EXPERIMENTAL_NO_WARNING', join(root, 'packages/dlpack/test/layouts.c'));
  const asC = await runProgram(process.env.CC ?? 'cc', ['-std=c99', ...flags]);
  const asCpp = await runProgram(process.env.CXX ?? 'c++', ['-xc++', ...flags]);
  for (const outcome of [asC, asCpp]) expect(outcome).toMatchObject({ code: 0, stderr: '' });
});
