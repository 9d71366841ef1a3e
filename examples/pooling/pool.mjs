import { hostMemory, MemoryBuffer } from 'strided';

/** A memory resource that keeps freed blocks, and hands them out again. */
export class PoolingResource {
  deviceId = -1;
  isHostAccessible = true;
  isDeviceAccessible = false;

  /** Every block that the pool owns, by address. */
  #blocks = new Map();
  /** The addresses of the blocks not in use, by size. */
  #idle = new Map();

  /** The number of blocks taken from the host. */
  get blockCount() {
    return this.#blocks.size;
  }

  allocate(size) {
    let ptr = this.#idle.get(size)?.pop();
    if (ptr === undefined) {
      const block = hostMemory.allocate(size);
      ptr = block.handle;
      this.#blocks.set(ptr, block);
    }
    return MemoryBuffer.fromHandle(ptr, size, { memoryResource: this });
  }

  /** Strided calls this when the last holder of a buffer lets go. */
  deallocate(ptr, size) {
    if (!this.#idle.has(size)) this.#idle.set(size, []);
    this.#idle.get(size).push(ptr);
  }

  /** Gives the blocks that are not in use back to the host. */
  trim() {
    for (const ptr of [...this.#idle.values()].flat()) {
      this.#blocks.get(ptr).close();
      this.#blocks.delete(ptr);
    }
    this.#idle.clear();
  }
}
