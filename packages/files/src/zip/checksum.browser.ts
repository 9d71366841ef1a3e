import { ZipPassThrough } from 'fflate/browser';
import type { Checksum } from './checksum.js';

/** fflate offers its CRC-32 only as that of a member. */
export function newChecksum(): Checksum {
  const member = new ZipPassThrough('');
  member.ondata = () => {};
  return {
    add: (bytes) => member.push(bytes),
    end() {
      member.push(new Uint8Array(0), true);
      return member.crc >>> 0;
    },
  };
}
