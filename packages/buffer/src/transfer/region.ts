import {
  type DType,
  describe,
  dtype as dtypeOf,
  endByteOf,
  fitsWithin,
  StridedError,
  type StridedLayout,
  startByteOf,
  trustedLayout,
} from '@strided/layout/internal';
import type { Storage } from '../memory/index.js';

/** An array's elements within a storage. */
export interface Region {
  readonly storage: Storage;
  readonly layout: StridedLayout;
  readonly dtype: DType;
  readonly readonly: boolean;
}

function misfit({ storage, layout, dtype }: Region): StridedError {
  if (layout.itemsize !== dtype.itemsize) {
    return new StridedError(
      'ERR_DTYPE',
      `dtype ${dtype} has itemsize ${dtype.itemsize}, but the layout has ${layout.itemsize}; ` +
        'repack the layout, or give another dtype',
    );
  }
  return new StridedError(
    'ERR_BOUNDS',
    `shape ${describe(layout.shape)} with byte strides ${describe(layout.stridesInBytes)} ` +
      `addresses bytes ${startByteOf(layout)} to ${endByteOf(layout)}, outside a buffer of ` +
      `${storage.size} bytes; change the shape, strides or offset`,
  );
}

/** Returns `region` if its layout fits both its dtype and its storage. */
export function checkRegion(region: Region): Region {
  const { storage, layout, dtype } = region;
  if (layout.itemsize === dtype.itemsize && fitsWithin(layout, storage.size)) return region;
  throw misfit(region);
}

/** A whole storage, as bytes. */
export function bytesOf(storage: Storage): Region {
  const layout = trustedLayout([storage.size], [1], 1, 0);
  return { storage, layout, dtype: dtypeOf('uint8'), readonly: storage.readonly };
}
