// Answers twin.mjs: prepares a case, checks it and times it.
import { Scope } from '../lib/python.mjs';
import { blocksFor, sidesOf } from './sides.mjs';

const blocks = blocksFor([]);
const system = new Scope('import os');
let sides;

const METHODS = {
  prepare(copy) {
    sides?.scope.close();
    sides = sidesOf(copy, blocks);
    return sides.idiom.label;
  },
  check() {
    sides.output.fill(0xff);
    return sides.idiom.check();
  },
  time: (count) => sides.idiom.time(count),
};

process.on('message', ({ method, argument, core }) => {
  if (core !== undefined) system.value(`os.sched_setaffinity(0, [${core}])`);
  process.send(METHODS[method](argument));
});
