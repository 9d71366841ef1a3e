// Finding NVRTC, and the cache on disk. Each case has a process, and a cache, of its own.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { toolkit } from '../../../scripts/cuda/toolkit.mjs';
import { python } from '../../../scripts/lib/cache.mjs';
import { simulatedDriverEnv } from '../../../test/support/cuda.mjs';
import { compiledIn, TEXT } from './compiled.js';

const oldest = toolkit('nvrtc');
const wheel = execFileSync(
  python,
  ['-c', 'import nvidia.cuda_nvrtc as m; print(m.__path__[0], end="")'],
  { encoding: 'utf8' },
);

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'strided-'));
  return () => rmSync(folder, { recursive: true });
});

const compiled = (setting) => compiledIn(folder, setting);

describe('NVRTC is found', () => {
  const noPython = { STRIDED_PYTHON: '/no/python' };
  const load = `const { startPython } = await import('@strided/python');
    startPython().import('ctypes').CDLL('${oldest}/lib/libnvrtc.so.12');`;

  test.each([
    [
      'at the library that STRIDED_NVRTC names',
      { env: { STRIDED_NVRTC: `${oldest}/lib/libnvrtc.so.12` } },
    ],
    ['in the folder that it names', { env: { STRIDED_NVRTC: oldest } }],
    ['among the loaded libraries', { before: load }],
    ['in conda', { env: { ...noPython, CONDA_PREFIX: oldest } }],
    ['on the library path', { env: { ...noPython, LD_LIBRARY_PATH: `${oldest}/lib` } }],
  ])('%s', async (_, setting) => expect(await compiled(setting)).toMatch('release 12.0'));

  test("among Python's wheels, and no newer than the driver", async () => {
    const env = simulatedDriverEnv({}, {});
    expect(await compiled({ env, settings: {} })).toMatch(/release 12\.9.*\.target sm_90/s);
  });

  test('under CUDA_HOME, with the headers there', async () => {
    symlinkSync(join(wheel, 'lib'), join(folder, 'lib64'));
    symlinkSync(join(toolkit('runtime'), 'include'), join(folder, 'include'));
    const text =
      '#include <cuda_fp16.h>\nextern "C" __global__ void k(__half* x) { *x = __float2half(2) * *x; }';
    expect(await compiled({ text, env: { ...noPython, CUDA_HOME: folder } })).toMatch('mul.f16');
  });

  test.each([
    [
      '13',
      {},
      /^ERR_UNAVAILABLE.*'\/no\/nvrtc'.*No such file.*pip install "nvidia-cuda-nvrtc==13.\*"/,
    ],
    ['12', simulatedDriverEnv({}, {}), /^ERR_UNAVAILABLE.*pip install nvidia-cuda-nvrtc-cu12/],
  ])('or the error gives the command that installs version %s', async (_, env, message) => {
    expect(await compiled({ env: { ...env, STRIDED_NVRTC: '/no/nvrtc' } })).toMatch(message);
  });
});

test('with no GPU, an architecture is asked for', async () => {
  expect(await compiled({ settings: {} })).toMatch(
    /^ERR_UNAVAILABLE.*compile\({ arch: 'sm_90' }\)/,
  );
});

test.each([
  ['the program', '#include "stray.h"', {}],
  ['a header', '#include "a.h"', { 'a.h': '#include "stray.h"' }],
  ['a header in a folder', '#include "kernels/a.h"', { 'kernels/a.h': '#include "../stray.h"' }],
])('%s cannot include a file of the working directory', async (_, text, headers) => {
  writeFileSync(join(folder, 'stray.h'), TEXT);
  const before = `process.chdir(${JSON.stringify(folder)});`;
  expect(await compiled({ text, options: { headers }, before })).toMatch(
    /^ERR_COMPILE.*open source file "(..\/)?stray.h".*its folder with -I/s,
  );
});

test('a header on disk includes its sibling', async () => {
  mkdirSync(join(folder, 'library'));
  writeFileSync(join(folder, 'library/a.h'), '#include "b.h"');
  writeFileSync(join(folder, 'library/b.h'), TEXT);
  const options = { options: [`-I${folder}`] };
  expect(await compiled({ text: '#include <library/a.h>', options })).toMatch('.entry k');
});

test.each([
  [7, /release 12\.9.*\.target sm_70/s],
  [20, /\.target sm_121/],
])('a device of compute capability %i.0 gets the nearest code', async (MAJOR, ptx) => {
  expect(await compiled({ env: simulatedDriverEnv({ MAJOR }, {}), settings: {} })).toMatch(ptx);
});

describe('the cache', () => {
  const entries = () =>
    readdirSync(join(folder, 'kernels')).map((name) => join(folder, 'kernels', name));

  test('is private, and serves another process without being written again', async () => {
    const ptx = await compiled();
    const [entry] = entries();
    const { ino, mode } = statSync(entry);
    expect([mode & 0o777, statSync(join(entry, '..')).mode & 0o777]).toEqual([0o600, 0o700]);
    expect([await compiled(), entries(), statSync(entry).ino]).toEqual([ptx, [entry], ino]);
  });

  test('has an entry for each source, header, option, name, architecture and compiler', async () => {
    const cases = [
      {},
      { text: `${TEXT}\n` },
      { options: { headers: { 'a.h': '' } } },
      { options: { headers: { 'a.h': ' ' } } },
      { options: { options: ['-DA'] } },
      { options: { checkBounds: true } },
      { settings: { arch: 'sm_80', names: ['k'] } },
      { settings: { arch: 'sm_90' } },
      { env: { STRIDED_NVRTC: oldest } },
    ];
    await Promise.all([...cases, ...cases.slice(0, 2)].map(compiled));
    expect(entries()).toHaveLength(cases.length);
  });

  test.each([
    ['cut short', (entry) => truncateSync(entry, 200)],
    [
      'changed',
      (entry) => writeFileSync(entry, readFileSync(entry, 'utf8').replace('sm_80', 'sm_86')),
    ],
  ])('rebuilds an entry that is %s', async (_, damage) => {
    const ptx = await compiled();
    const whole = readFileSync(entries()[0]);
    damage(entries()[0]);
    expect([await compiled(), readFileSync(entries()[0]).equals(whole)]).toEqual([ptx, true]);
  });

  test('is not used where others can write, or where nothing can be written', async () => {
    mkdirSync(join(folder, 'kernels'));
    chmodSync(join(folder, 'kernels'), 0o777);
    expect([await compiled(), entries()]).toEqual([expect.stringContaining('.entry k'), []]);
    expect(await compiled({ env: { STRIDED_CACHE_DIR: '/dev/null' } })).toMatch('.entry k');
  });

  test.each(['by an option', 'by its path'])(
    'never hides a change to a file that is included %s',
    async (how) => {
      const [header, byOption] = [join(folder, 'value.h'), how === 'by an option'];
      const text = `#include "${byOption ? 'value.h' : header}"\n${TEXT.replace('1', 'VALUE')}`;
      for (const value of ['12345', '54321']) {
        writeFileSync(header, `#define VALUE ${value}`);
        expect(
          await compiled({ text, options: { options: byOption ? [`-I${folder}`] : [] } }),
        ).toMatch(value);
      }
    },
  );

  test("drops its oldest entries past 256 MiB, and nothing of another's", async () => {
    mkdirSync(join(folder, 'kernels'), { mode: 0o700 });
    const [old, foreign] = ['0'.repeat(64), 'notes.txt'].map((name) =>
      join(folder, 'kernels', name),
    );
    for (const path of [old, foreign]) {
      writeFileSync(path, '');
      truncateSync(path, 2 ** 28);
      utimesSync(path, 1, 1);
    }
    await compiled();
    expect([entries().length, entries().includes(old), entries().includes(foreign)]).toEqual([
      2,
      false,
      true,
    ]);
  });
});
