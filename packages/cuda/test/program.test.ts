// Compiling and reading code, with the real NVRTC and no driver.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ObjectCode, Program } from '@strided/cuda';
import { StridedError } from '@strided/layout';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { root, runProgram, runSource } from '../../../test/support/child.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';

const source = readFileSync(join(root, 'test/cuda/user-kernels.cu'), 'utf8');
const arch = 'sm_90';
const code = new Program(source).compile({ arch, names: ['fill<int>'] });
const SCALE = ['view<float32, 2>', 'float32'];
const SCALARS =
  'float64*,bool,int8,uint16,int32,float32,float64,int64*,int64,uint64,float16,complex128'.split(
    ',',
  );

test('a program gives PTX and a cubin, or for a virtual architecture PTX alone', async () => {
  expect([code.ptx, code.log]).toEqual([
    expect.stringMatching(/\.target sm_90.*\.entry scale\(/s),
    '',
  ]);
  expect(Buffer.from(code.cubin).toString('latin1', 1, 4)).toBe('ELF');
  const virtual = await new Program(source).compileAsync({ arch: 'compute_75' });
  expect([virtual.ptx, virtual.cubin]).toEqual([expect.stringContaining('.target sm_75'), null]);
});

test('options, headers and checkBounds reach the compiler, and warnings the log', () => {
  const text = `#include "my/size.h"
    extern "C" __global__ void k(int* x) { int unused; *x = SIZE * FACTOR; }`;
  const headers = { 'my/size.h': '\uFEFF#define SIZE 1111\r\n' };
  const { ptx, log } = new Program(`\uFEFF${text}`, { headers, options: ['-DFACTOR=7'] }).compile({
    arch,
  });
  expect([ptx, log]).toEqual([
    expect.stringContaining('7777'),
    expect.stringMatching(/warning.*unused/),
  ]);
  const checked = new Program(source, { checkBounds: true }).compile({ arch });
  expect([code, checked].map((each) => each.ptx.includes('trap;'))).toEqual([false, true]);
});

test('a header includes its siblings by their paths from its own folder, and only once', () => {
  const headers = {
    'a/first.h': '#include "value.h"\n#include "../b/second.h"\n#include "../a/value.h"',
    'a/value.h': '#pragma once\nconstexpr int A = 1000;',
    'b/second.h': '#include "./value.h"\n#include "a/value.h"',
    'b/value.h': '#pragma once\nconstexpr int B = 234;',
  };
  const text = `#include <a/first.h>
    #include "b/value.h"
    extern "C" __global__ void k(int* x) { *x = A + B; }`;
  expect(new Program(text, { headers }).compile({ arch }).ptx).toContain('1234');
});

test("an error in a header has the header's name and line", () => {
  const program = new Program('#include "a/b.h"', { headers: { 'a/b.h': '\n\nnonsense;' } });
  expectError(() => program.compile({ arch }), 'ERR_COMPILE', /^a\/b\.h\(3\): error/m);
});

test("an error has the compiler's log, with the line", async () => {
  const program = new Program('\n__global__ void k() { nonsense; }');
  expectError(
    () => program.compile({ arch }),
    'ERR_COMPILE',
    /^program.cu\(2\): error.*"nonsense"/m,
  );
  await expectRejection(program.compileAsync({ arch }), 'ERR_COMPILE', 'nonsense');
});

const compiledWith = (option) => () => new Program(source, { options: [option] }).compile({ arch });

test.each([
  [compiledWith('--nonsense'), 'ERR_COMPILE', '--nonsense'],
  [() => new Program(source).compile({ arch, names: ['absent<int>'] }), 'ERR_COMPILE', 'absent'],
  [() => new Program(source).compile({ arch: 'sm_20' }), 'ERR_COMPILE', /it knows .*sm_90/],
  [() => new Program(source).compile({ arch: '90 -G' }), 'ERR_ARGUMENT', "like 'sm_90'"],
  [() => new Program(source, { options: ['-arch=sm_80'] }), 'ERR_ARGUMENT', 'compile({ arch })'],
  [() => new Program(source, { options: '-G' }), 'ERR_ARGUMENT', 'array of strings'],
  [() => new Program(source, { headers: new Map() }), 'ERR_ARGUMENT', 'object of texts'],
  [compiledWith('-dlto'), 'ERR_ARGUMENT', /-dlto.* give no code/],
  [compiledWith('--dlink-time-opt'), 'ERR_ARGUMENT', /--dlink-time-opt.* give no code/],
  [compiledWith('--optix-ir'), 'ERR_ARGUMENT', /--optix-ir.* give no code/],
  [() => ObjectCode.fromCubin(compiledWith('-rdc=true')().cubin), 'ERR_FORMAT', '-rdc=true'],
  [() => new Program('a\0b'), 'ERR_ARGUMENT', 'no NUL'],
  [() => new Program(Buffer.from(source)), 'ERR_ARGUMENT', 'must be a string'],
  [() => new ObjectCode({}), 'ERR_ARGUMENT', 'fromPtx()'],
  [() => ObjectCode.fromPtx(source), 'ERR_FORMAT', 'compile CUDA C++ with Program'],
  [() => ObjectCode.fromPtx(code.cubin), 'ERR_ARGUMENT', 'as a string'],
  [() => ObjectCode.fromCubin(Buffer.from(code.ptx)), 'ERR_FORMAT', 'fromPtx()'],
  [() => ObjectCode.fromCubin(code.ptx), 'ERR_ARGUMENT', 'as bytes'],
])('%s is refused', (action, errorCode, message) => expectError(action, errorCode, message));

const cubinFor = (each) => new Program(source).compile({ arch: each }).cubin;

describe.each([
  ['a program', () => code],
  ['PTX', () => ObjectCode.fromPtx(code.ptx)],
  [
    'PTX as Windows saves it',
    () => ObjectCode.fromPtx(`\uFEFF${code.ptx.replaceAll('\n', '\r\n')}\0`),
  ],
  ['PTX for sm_120', () => ObjectCode.fromPtx(new Program(source).compile({ arch: 'sm_120' }).ptx)],
  ...['sm_75', 'sm_90', 'sm_120'].map((each) => [
    `a cubin for ${each}`,
    () => ObjectCode.fromCubin(cubinFor(each)),
  ]),
])('the kernels of %s', (_, load) => {
  test('take the signatures that fit', () => {
    const signatures = {
      scale: SCALE,
      store_scalars: SCALARS,
      nothing: [],
      read_at: ['view<int32,0>', 'const view<int32, 3>', 'int64'],
    };
    const loaded = load();
    const names = Object.entries(signatures).map(
      ([name, types]) => loaded.getKernel(name, types).name,
    );
    expect(names).toEqual(Object.keys(signatures));
  });

  test.each([
    ['scale', SCALE.slice(1), 'has 2 parameters, but its signature lists 1'],
    [
      'scale',
      ['view<float32, 3>', 'float32'],
      "40 bytes as parameter 0, but 'view<float32, 3>' has 56",
    ],
    ['scale', ['float32*', 'float32'], '40 bytes as parameter 0'],
    ['scale', [SCALE[0], 'float64'], '4 bytes as parameter 1'],
    ['scael', SCALE, /no kernel 'scael', only .*'scale'/],
  ])('refuse %s%j', (name, signature, message) => {
    expectError(() => load().getKernel(name, signature), 'ERR_ARGUMENT', message);
  });
});

test.each([
  [[SCALE[0], 'int32'], 'ERR_ARGUMENT', 'takes a float as parameter 1'],
  [[SCALE[0], 'float'], 'ERR_DTYPE', 'float'],
  [[SCALE[0], 'f4'], 'ERR_DTYPE', 'f4'],
  [['view<float32>', 'float32'], 'ERR_ARGUMENT', "like 'int32'"],
  [[SCALE[0], 'const float32'], 'ERR_ARGUMENT', "like 'int32'"],
  ['float32', 'ERR_ARGUMENT', 'must list'],
])('the signature %j is refused', (signature, errorCode, message) => {
  expectError(() => code.getKernel('scale', signature), errorCode, message);
});

test('a template instance is found by the name that compile was given', () => {
  expect(code.getKernel('fill<int>', ['view<int32, 1>', 'int32']).name).toBe('fill<int>');
  expectError(
    () => code.getKernel('fill<float>', []),
    'ERR_ARGUMENT',
    /'fill<int>'.*compile\({ names }\)/,
  );
});

test('parameters of over 4 KiB are read from a cubin', () => {
  const text =
    'struct Big { char bytes[5000]; }; extern "C" __global__ void k(int* x, Big big) { *x = big.bytes[9]; }';
  const { cubin } = new Program(text).compile({ arch });
  expectError(
    () => ObjectCode.fromCubin(cubin).getKernel('k', ['int32*', 'int8']),
    'ERR_ARGUMENT',
    '5000 bytes',
  );
});

test('a cubin that is cut short is refused, and a damaged one gives no other error', () => {
  const { cubin } = code;
  const place = fc.nat(cubin.length - 1);
  fc.assert(
    fc.property(place, (end) =>
      expectError(() => ObjectCode.fromCubin(cubin.subarray(0, end)), 'ERR_FORMAT'),
    ),
    { seed: 1 },
  );
  const outcomes = fc
    .sample(fc.array(fc.tuple(place, fc.nat(255)), { minLength: 20 }), { seed: 1, numRuns: 500 })
    .map((changes) => {
      const damaged = cubin.slice();
      for (const [at, byte] of changes) damaged[at] = byte;
      try {
        return ObjectCode.fromCubin(damaged) && 'read';
      } catch (error) {
        return error instanceof StridedError ? error.code : error;
      }
    });
  expect(new Set(outcomes)).toEqual(new Set(['read', 'ERR_FORMAT']));
});

/** It takes NVRTC a second or so, and is never in the cache. */
const slow = `
  import { Program } from '@strided/cuda';
  const kernels = Array.from({ length: 60 }, (_, i) => 'extern "C" __global__ void k' + i + '(double* x) { *x = pow(sin(*x), ' + Math.random() + '); }');
  const compiling = new Program(kernels.join('\\n'), { options: ['-I.'] }).compileAsync({ arch: 'sm_90' });`;

test('compileAsync leaves the event loop free', async () => {
  const turns = await runSource(`${slow}
    let turns = 0;
    const timer = setInterval(() => turns++, 1);
    await compiling;
    clearInterval(timer);
    console.log(turns);`);
  expect(Number(turns)).toBeGreaterThan(20);
});

test.each([100, 300, 600])('the process may exit %d ms into a compilation', async (delay) => {
  const args = ['--input-type=module', '--eval', `${slow} setTimeout(process.exit, ${delay}, 7);`];
  expect(await runProgram(process.execPath, args)).toMatchObject({ code: 7, stderr: '' });
});
