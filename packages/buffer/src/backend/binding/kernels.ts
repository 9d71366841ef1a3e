/** Work that only a GPU does, as the lists that `crates/napi/src/launch.rs` reads. */

import type { Kernels } from '../contract.js';
import { addon } from './addon.js';
import { List } from './list.js';

// The operands go along unread, to keep what they keep alive from being collected.
export const kernels: Kernels = {
  launch(launch) {
    const list = new List();
    for (const size of launch.sizes) list.number(size);
    list.number(launch.args.length);
    for (const arg of launch.args) {
      list.number(Number(arg.array !== undefined));
      if (arg.array === undefined) {
        list.bytes(arg.bytes);
      } else {
        list.number(Number(arg.isView));
        list.number(Number(arg.isWritten));
        list.operand(arg.array);
      }
    }
    addon.launch(launch.kernel, list.numbers, list.arrays, launch.stream, launch);
  },
  compare(a, b, type) {
    const list = new List();
    list.operand(a);
    list.operand(b);
    list.scalarType(type);
    return addon.compareOnGpu(list.numbers, list.arrays, a, b);
  },
};
