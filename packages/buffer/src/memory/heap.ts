/** Running out of JavaScript heap aborts the process, so what would not fit is refused first. */

/** Less than this is built without asking. */
export const LITTLE_HEAP = 2 ** 20;

/** V8 aborts the process when an array grows much past this. */
export const LONGEST_ARRAY = 2 ** 26;

/** V8 counts its young generation as available, though nothing can stay there. */
function youngGeneration(): number {
  return (Number.parseInt(process.versions.v8, 10) >= 13 ? 192 : 48) * 2 ** 20;
}

/** The bytes of heap that one call may fill: half of what is free. */
export function heapRoom(): number {
  const available = process.getBuiltinModule('node:v8').getHeapStatistics().total_available_size;
  // On a small machine the young generation is smaller too.
  return Math.max((available - youngGeneration()) / 2, available / 16, LITTLE_HEAP);
}

/** Whether values of this many bytes may be built. */
export function fitsHeap(bytes: number): boolean {
  return bytes <= LITTLE_HEAP || bytes <= heapRoom();
}

/** An array to fill from the start. One that grows by push() keeps spare room, several times a pixel's. */
export function newArray<T>(length: number): T[] {
  // V8 makes a hash table of one that is created much longer than this.
  return new Array<T>(Math.min(length, 2 ** 24));
}
