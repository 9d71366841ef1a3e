// Answers twin.mjs: prepares a case, checks it and times it.
import { blocksFor, sidesOf } from './sides.mjs';

const blocks = blocksFor([]);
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

process.on('message', ({ method, argument }) => process.send(METHODS[method](argument)));
