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
        test: { ...shared, name: 'heavy', include: roots.map((root) => `${root}/${heavy}`) },
      },
    ],
  },
});
