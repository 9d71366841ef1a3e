import type { CopySettings, Encoder, Job, Operand, StreamArgument, Work } from '../contract.js';
import { COPY } from '../generated/job.js';
import { copy } from '../javascript/copy.js';
import { broadcast, destinationOf, sideOf } from '../javascript/side.js';

/** Copies `src`, broadcast, as if all of it were read first. */
export class CopyJob<Side extends Operand = Operand> implements Job<Side> {
  declare readonly dst: Side;
  declare readonly src: Side;
  declare readonly settings: CopySettings | undefined;

  constructor(dst: Side, src: Side, settings?: CopySettings) {
    this.dst = dst;
    this.src = src;
    this.settings = settings;
  }

  get type(): number {
    return COPY;
  }

  get sources(): Side[] {
    return [this.src];
  }

  get stream(): StreamArgument | undefined {
    return this.settings?.stream;
  }

  encode(list: Encoder): void {
    list.operand(this.dst);
    list.operand(this.src);
    list.settings(this.settings ?? {});
  }

  work(): Work {
    const dst = destinationOf(this.dst);
    return copy(dst, broadcast(sideOf(this.src), dst.shape), this.settings ?? {});
  }
}
