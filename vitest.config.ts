import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** `*.heavy.test.ts` needs large downloads or other Node versions; `npm run test:heavy` runs those. */
const heavy = '**/*.heavy.test.ts';
const roots = ['packages/*/test', 'test'];

const shared = {
  pool: 'forks',
  execArgv: ['--expose-gc'],
  env: { STRIDED_CACHE_DIR: `${import.meta.dirname}/.cache` },
  testTimeout: 120_000,
  hookTimeout: 300_000,
  // Node loads the built packages itself, as it does for users, so each exists once.
  server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
};

export default defineConfig({
  oxc: { target: 'es2022' },
  test: {
    // Many tests wait for a child process or a download, so even two cores have room for two.
    maxWorkers: Math.max(availableParallelism() - 1, 2),
    projects: [
      {
        extends: true,
        test: {
          ...shared,
          name: 'main',
          include: roots.map((root) => `${root}/**/*.test.ts`),
          exclude: [heavy, '**/node_modules/**'],
          typecheck: {
            enabled: true,
            include: ['packages/*/test/**/*.test-d.ts'],
            tsconfig: 'test/tsconfig.types.json',
          },
        },
      },
      {
        extends: true,
        test: {
          ...shared,
          name: 'javascript',
          env: { ...shared.env, STRIDED_BACKEND: 'javascript' },
          include: [
            'packages/memoryview/test/*.test.ts',
            'packages/files/test/stored.test.ts',
            'packages/adapters/test/{imagedata,tfjs}.test.ts',
          ],
          // Python needs the addon.
          exclude: ['**/*-numpy.test.ts'],
        },
      },
      {
        extends: true,
        test: { ...shared, name: 'heavy', include: roots.map((root) => `${root}/${heavy}`) },
      },
    ],
  },
});
