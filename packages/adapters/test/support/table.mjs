// Holds the table of docs/adapters.md against the frameworks. It runs on any version of Node.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { StridedMemoryView } from '@strided/memoryview';
import { frameworks, numbersIn } from './frameworks.mjs';

const INTS = ['int8', 'int16', 'int32', 'int64'];
const GROUPS = {
  int: INTS,
  uint: INTS.map((name) => `u${name}`),
  float8: ['float8_e4m3fn', 'float8_e5m2'],
  'float16*': globalThis.Float16Array ? ['float16'] : [],
};
const OTHERS = 'bool float16 bfloat16 float32 float64 complex32 complex64 complex128';
const DTYPES = [...Object.values(GROUPS).slice(0, 3).flat(), ...OTHERS.split(' ')];

function rowOf(name) {
  const page = readFileSync(new URL('../../../../docs/adapters.md', import.meta.url), 'utf8');
  const line = page.split('\n').find((text) => text.startsWith(`| \`${name}\` |`));
  const [, , shares, copies, layouts] = line.split('|').map((cell) => cell.trim());
  const expand = (cell) => (cell ? cell.split(', ').flatMap((word) => GROUPS[word] ?? word) : []);
  return { shares: expand(shares).sort(), copies: expand(copies).sort(), layouts };
}

const valuesOf = (name) => (name === 'bool' ? [1, 0, 1, 1, 0, 1] : [1, 2, 3, 4, 5, 6]);
const scalar = (name, value) => (name === 'bool' ? value === 1 : value);
const flat = (view) =>
  view
    .toArray()
    .flat(2)
    .map((value) => Number(value.re ?? value));
const origin = (view) => view.shape.map(() => 0);

function sample(name) {
  const view = StridedMemoryView.empty([2, 3], name);
  for (const [at, value] of valuesOf(name).entries()) {
    view.set([Math.floor(at / 3), at % 3], scalar(name, value));
  }
  return view;
}

/** Whether a write to the view shows in the framework's array, and then one to that in the view. */
async function isShared(framework, view, array) {
  const name = view.dtype.name;
  const before = flat(view);
  assert.deepEqual(await numbersIn(framework, array), before, name);
  if (view.readonly) return false;
  view.set(origin(view), scalar(name, 0));
  const shows = (await numbersIn(framework, array))[0] === 0;
  view.set(origin(view), scalar(name, before[0]));
  if (shows && framework.zero) {
    framework.zero(array);
    assert.equal(flat(view)[0], 0, `${name}: a write by the framework`);
    view.set(origin(view), scalar(name, before[0]));
  }
  return shows;
}

/** Tries each state of `copy` on `convert`, which gives a view and an array, and tells if it shares. */
async function sharesByDefault(framework, convert) {
  const shares = await isShared(framework, ...(await convert()));
  assert.equal(await isShared(framework, ...(await convert({ copy: true }))), false);
  const strict = convert({ copy: false });
  if (shares) assert.equal(await isShared(framework, ...(await strict)), true);
  else await assert.rejects(strict, { name: 'StridedError' });
  return shares;
}

const outward = (framework, view) => async (options) => [view, framework.to(view, options)];

/** Checks the row of `to` + `suffix`. */
export async function checkTo(suffix) {
  const framework = frameworks[suffix];
  const found = { shares: [], copies: [] };
  for (const name of DTYPES.toSorted()) {
    const view = sample(name);
    try {
      framework.to(view);
    } catch (error) {
      assert.equal(error.code, 'ERR_DTYPE', error);
      assert.ok(error.message.includes(`takes no ${name}`), error);
      continue;
    }
    const shares = await sharesByDefault(framework, outward(framework, view));
    found[shares ? 'shares' : 'copies'].push(name);
  }
  const view = sample(found.shares.findLast((name) => /int/.test(name)));
  const layouts = [view.sliced('1:'), view.permuted([1, 0]), view.sliced(':, ::2')];
  let shared = '';
  for (const layout of [...layouts, view.sliced('::-1, ::-1')]) {
    shared += Number(await sharesByDefault(framework, outward(framework, layout)));
  }
  const words = { 1000: 'C-contiguous', 1110: 'no negative strides', 1111: 'all' };
  assert.deepEqual({ ...found, layouts: words[shared] }, rowOf(`to${suffix}`));
}

/** Checks the dtypes in the row of `from` + `suffix`. */
export async function checkFrom(suffix) {
  const framework = frameworks[suffix];
  const found = { shares: [], copies: [] };
  for (const name of DTYPES.toSorted()) {
    const array = await framework.make(name, valuesOf(name));
    if (array === undefined) continue;
    const view = await framework.from(array);
    assert.deepEqual([view.dtype.name, view.shape.slice(0, 2)], [name, [2, 3]]);
    assert.deepEqual(flat(view), valuesOf(name));
    const convert = async (options) => [await framework.from(array, options), array];
    const shares = await sharesByDefault(framework, convert);
    // A write to a copy that was not asked for would be lost.
    assert.equal(view.readonly, !shares, name);
    assert.equal((await framework.from(array, { copy: true })).readonly, false, name);
    found[shares ? 'shares' : 'copies'].push(name);
  }
  const { shares, copies } = rowOf(`from${suffix}`);
  assert.deepEqual(found, { shares, copies });
}
