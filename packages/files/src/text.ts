/** Bytes as text. */

/** One character for each byte. The label 'latin1' would mean Windows-1252, which differs. */
export function latin1(bytes: Uint8Array): string {
  return new TextDecoder('utf-16le').decode(new Uint16Array(bytes));
}

let decoder: InstanceType<typeof TextDecoder> | undefined;

/** UTF-8. A name may start with what would be a byte order mark, so that is kept. */
export function utf8(bytes: Uint8Array): string {
  decoder ??= new TextDecoder('utf-8', { ignoreBOM: true });
  return decoder.decode(bytes);
}
