/** Picks rows by index. */

import { copyRows, copyRowsAsync, type Region, scalarOf } from '@strided/buffer/internal/transfer';
import { dtype as dtypeOf, extentsOf, normalizeAxis, StridedError } from '@strided/layout/internal';
import { isNested, type Operation, type Work } from './into.js';
import { defaultDTypeOf, regionOfNested } from './nested.js';

/** The work of `take`. */
export function prepareTake(
  operation: Operation,
  table: Region,
  given: unknown,
  givenAxis = 0,
): Work {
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
  const job = { dst, src, axis, indices, indexType, isNew: operation.out === undefined, settings };
  return { run: () => copyRows(job), runAsync: () => copyRowsAsync(job) };
}
