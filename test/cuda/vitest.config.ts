// The device tests on the installed driver. scripts/cuda/test.mjs runs them.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  oxc: { target: 'es2022' },
  test: {
    include: ['test/cuda/*.test.ts', 'test/cuda/libraries/*.test.ts'],
    exclude: ['**/*.heavy.test.ts'],
    env: { STRIDED_TEST_DRIVER: 'installed' },
    // The tests keep streams busy for a known time, which a shared GPU would upset.
    fileParallelism: false,
    execArgv: ['--expose-gc'],
    testTimeout: 300_000,
    server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
  },
});
