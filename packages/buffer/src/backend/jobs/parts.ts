import type { Batch, Encoder, Job, Operand, StreamArgument, Work } from '../contract.js';
import { PARTS } from '../generated/job.js';
import { copyParts } from '../javascript/batch.js';
import { destinationOf, sideOf } from '../javascript/side.js';

/** Copies each of many sources into its box of one destination. */
export class PartsJob<Side extends Operand> implements Job<Side> {
  readonly type = PARTS;
  readonly dst: Side;
  readonly sources: readonly Side[];
  readonly stream: StreamArgument | undefined;
  readonly #batch: Batch;

  constructor(batch: Batch<Side>) {
    this.dst = batch.dst;
    this.sources = batch.sources;
    this.stream = batch.settings[0].stream;
    this.#batch = batch;
  }

  encode(list: Encoder): void {
    const { dst, sources, boxes, axis, settings } = this.#batch;
    const each = 2 * dst.layout.ndim + 2;
    list.operand(dst);
    list.number(settings.length);
    for (const one of settings) list.settings(one);
    list.number(axis);
    list.number(boxes.length / each);
    for (let part = 0, from = 0; from < boxes.length; ) {
      list.operand(sources[part++]);
      for (const end = from + each; from < end; ) list.number(boxes[from++]);
      for (const end = part + boxes[from - 1] - 1; part < end; ) list.place(sources[part++]);
    }
  }

  work(): Work {
    return copyParts(this.#batch, destinationOf(this.dst), this.sources.map(sideOf));
  }
}
