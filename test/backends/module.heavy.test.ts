import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODULE } from '../../packages/buffer/src/backend/javascript/wasm/generated/module.js';
import { buildWasm } from '../../scripts/lib/wasm.mjs';
import { directoryWith } from '../package/projects.js';
import { root } from '../support/child.js';

test('the crate builds to the committed bytes in another folder, and they name no absolute path', () => {
  const checkout = directoryWith();
  cpSync(join(root, 'crates/wasm'), join(checkout, 'crates/wasm'), { recursive: true });
  const bytes = buildWasm(checkout);
  expect(bytes.toString('hex') === MODULE, 'run `npm run generate`').toBe(true);
  expect(bytes.toString('latin1')).not.toMatch(/(?<![\w.-])\/[\w.-]+\/[\w./-]+\.rs/);
});
