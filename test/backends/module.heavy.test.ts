import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildWasm, WASM_MODULES } from '../../scripts/lib/wasm.mjs';
import { directoryWith } from '../package/projects.js';
import { root } from '../support/child.js';

test.each(Object.entries(WASM_MODULES))(
  'crates/%s builds to the committed bytes in another folder, and they name no absolute path',
  async (crate, path) => {
    const { MODULE } = await import(join(root, path));
    const checkout = directoryWith();
    cpSync(join(root, 'crates'), join(checkout, 'crates'), { recursive: true });
    const bytes = buildWasm(crate, checkout);
    expect(bytes.toString('hex') === MODULE, 'run `npm run generate`').toBe(true);
    expect(bytes.toString('latin1')).not.toMatch(/(?<![\w.-])\/[\w.-]+\/[\w./-]+\.rs/);
  },
);
