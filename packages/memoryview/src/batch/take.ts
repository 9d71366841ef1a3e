/** Picks rows by index. */

import { TakeJob } from '@strided/buffer/internal/backend';
import { type Region, scalarOf } from '@strided/buffer/internal/transfer';
import { dtype as dtypeOf, extentsOf, normalizeAxis, StridedError } from '@strided/layout/internal';
import { isNested, type Operation } from './into.js';
import { defaultDTypeOf, regionOfNested } from './nested.js';

/** The job of `take`. */
export function prepareTake(
  operation: Operation,
  table: Region,
  given: unknown,
  givenAxis = 0,
): TakeJob<Region> {
  const axis = normalizeAxis(givenAxis, table.layout.ndim);
  const indices = isNested(given)
    ? regionOfNested(given, dtypeOf(defaultDTypeOf(given)?.kind === 'bool' ? 'bool' : 'int64'))
    : operation.regionOf(given);
  const { kind } = indices.dtype;
  const indexType = kind === 'int' || kind === 'uint' ? scalarOf(indices.dtype) : undefined;
  if (indexType === undefined) {
    throw new StridedError(
      'ERR_DTYPE',
      `indices must be integers, got ${indices.dtype}; convert them with copy({ dtype })`,
    );
  }
  const shape = extentsOf(table.layout).toSpliced(axis, 1, ...extentsOf(indices.layout));
  const [dst, src, settings] = operation.plan(operation.destination(shape, table), table);
  const isNew = operation.out === undefined;
  return new TakeJob({ dst, src, axis, indices, indexType, isNew, settings });
}
