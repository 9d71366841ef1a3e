// SciPy minimises a function that is written in JavaScript, and reads SciPy's array in place.
import assert from 'node:assert/strict';
import { StridedMemoryView, startPython } from 'strided';

const py = startPython();
const optimize = await py.importAsync('scipy.optimize');

/** Rosenbrock's valley, whose lowest point has every coordinate 1. */
function valley(point) {
  const view = StridedMemoryView.from(point);
  assert.equal(view.ptr, BigInt(point.ctypes.data));
  const x = view.toTypedArray();
  let sum = 0;
  for (let i = 1; i < x.length; i++) sum += 100 * (x[i] - x[i - 1] ** 2) ** 2 + (1 - x[i - 1]) ** 2;
  view.close();
  return sum;
}

function report(how, { x, nfev }) {
  const point = py.toJs(x).map((value) => value.toFixed(3));
  console.log(`${how}: the minimum is at ${point.join(', ')}, after ${nfev} calls of JavaScript`);
}

const start = Float64Array.of(1.3, 0.7, 0.8, 1.9);
report('In one synchronous call', optimize.minimize(valley, start));
report('On another thread', await py.callAsync(optimize.minimize, [valley, start]));
