import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** `*.heavy.test.ts` needs large downloads or other Node versions; `npm run test:heavy` runs those. */
const heavy = '**/*.heavy.test.ts';
const roots = ['packages/*/test', 'test'];

/** The tests of `npm test` that this system cannot run. */
const NOT_HERE = [
  // These need the simulated CUDA driver or NVRTC, as do the manual's examples and the benchmark.
  ...(process.platform === 'linux'
    ? []
    : [
        'packages/cuda/test/*.test.ts',
        'packages/python/test/cuda.test.ts',
        'test/{bench,docs,reference}.test.ts',
        'test/{compatibility,cuda}/**',
      ]),
  // The first runs `cc` and `c++`.
  process.platform === 'win32' ? 'packages/dlpack/test/header.test.ts' : '**/*.windows.test.ts',
];

/** These need nothing that `npm test` lacks, but take most of its time. `npm run test:heavy` runs them. */
const SLOW = [
  'packages/files/test/{limits,remote-faults}.test.ts',
  'packages/python/test/stress.test.ts',
  'test/backends/agreement.test.ts',
  'test/bench.test.ts',
  'test/compatibility/release.test.ts',
  'test/cuda/copies.test.ts',
  'test/cuda/simulated/{faults,operands}.test.ts',
];

const shared = {
  pool: 'forks',
  execArgv: ['--expose-gc'],
  env: { STRIDED_CACHE_DIR: `${import.meta.dirname}/.cache` },
  testTimeout: 120_000,
  hookTimeout: 300_000,
  // Node loads the built packages itself, as it does for users, so each exists once.
  server: { deps: { external: [/\/packages\/[^/]+\/dist\//] } },
};

/** Small files that run programs for minutes, one at a time. */
const LONG =
  /\/(python\/test\/(lifetime|stress)|(versions|first-run|git-install|linux|windows|deployment)\.heavy)\.test\.ts$/;

/** In a new clone vitest starts the smallest files last, and a long one would then leave cores idle. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = (file: TestSpecification): number => Number(LONG.test(file.moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  oxc: { target: 'es2022' },
  test: {
    // Many tests wait for a child process or a download, so even two cores have room for two.
    maxWorkers: Math.max(availableParallelism() - 1, 2),
    sequence: { sequencer: LongFirst },
    projects: [
      {
        extends: true,
        test: {
          ...shared,
          name: 'main',
          include: roots.map((root) => `${root}/**/*.test.ts`),
          exclude: [heavy, '**/node_modules/**', ...NOT_HERE, ...SLOW],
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
            'packages/image/test/{arguments,ownership}.test.ts',
            'packages/files/test/stored.test.ts',
            'packages/adapters/test/{imagedata,tfjs}.test.ts',
          ],
          // Python needs the addon.
          exclude: ['**/*-numpy.test.ts'],
        },
      },
      { extends: true, test: { ...shared, name: 'slow', include: SLOW, exclude: NOT_HERE } },
      {
        extends: true,
        test: {
          ...shared,
          name: 'heavy',
          include: roots.map((root) => `${root}/${heavy}`),
          globalSetup: 'test/support/shared-folder.ts',
        },
      },
    ],
  },
});
