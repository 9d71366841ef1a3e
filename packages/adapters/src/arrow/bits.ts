/** Arrow's booleans: eight to a byte, the first in the lowest bit. */

/** One bit for each byte. The result is padded to 8 bytes, as Arrow's format asks. */
export function packBits(bytes: Uint8Array): Uint8Array {
  const bits = new Uint8Array(Math.ceil(bytes.length / 64) * 8);
  for (let start = 0, at = 0; start < bytes.length; start += 8, at++) {
    const count = Math.min(8, bytes.length - start);
    let packed = 0;
    for (let bit = 0; bit < count; bit++) packed |= ((bytes[start + bit] + 255) >> 8) << bit;
    bits[at] = packed;
  }
  return bits;
}

/** One byte for each of the `length` bits from bit `offset`. */
export function unpackBits(bits: Uint8Array, offset: number, length: number): Uint8Array {
  const first = Math.floor(offset / 8);
  const skipped = offset % 8;
  const count = Math.ceil((skipped + length) / 8);
  const words = new Uint32Array(2 * count);
  for (let at = 0; at < count; at++) {
    // The product puts bit n of a half byte at bit 8n, which is the low bit of byte n.
    words[2 * at] = ((bits[first + at] & 15) * 0x204081) & 0x1010101;
    words[2 * at + 1] = ((bits[first + at] >> 4) * 0x204081) & 0x1010101;
  }
  return new Uint8Array(words.buffer, skipped, length);
}
