import type { Encoder, Job, Operand, StreamArgument, Take, Work } from '../contract.js';
import { TAKE } from '../generated/job.js';
import { destinationOf, sideOf } from '../javascript/side.js';
import { checkedPositions, take } from '../javascript/take.js';

/** Copies the rows that indices pick. */
export class TakeJob<Side extends Operand> implements Job<Side> {
  readonly type = TAKE;
  readonly dst: Side;
  readonly sources: Side[];
  readonly stream: StreamArgument | undefined;
  readonly #take: Take;

  constructor(take: Take<Side>) {
    this.dst = take.dst;
    this.sources = [take.src, take.indices];
    this.stream = take.settings.stream;
    this.#take = take;
  }

  encode(list: Encoder): void {
    const { dst, src, indices, axis, isNew, indexType, settings } = this.#take;
    for (const operand of [dst, src, indices]) list.operand(operand);
    list.number(axis);
    list.number(Number(isNew));
    list.scalarType(indexType);
    list.settings(settings);
  }

  work(): Work {
    const given = this.#take;
    return take(given, destinationOf(given.dst), sideOf(given.src), checkedPositions(given));
  }
}
