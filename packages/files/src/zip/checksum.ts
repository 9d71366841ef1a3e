/** A CRC-32 that is summed piece by piece. */
export interface Checksum {
  add(bytes: Uint8Array): void;
  /** Call it once. */
  end(): number;
}

/** Starts one. */
export function newChecksum(): Checksum {
  const { crc32 } = process.getBuiltinModule('node:zlib');
  let sum = 0;
  return {
    add(bytes) {
      sum = crc32(bytes, sum);
    },
    end: () => sum,
  };
}
