/** Turns a module that is carried as text into kernels over their own memory. */

/** Node's types lack it. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Module: new (bytes: ArrayBuffer) => object;
  Instance: new (module: object, imports: object) => { exports: object };
};

/** It reads a word at a time, since this runs before the engine has optimised it. */
function decoded(hex: string): ArrayBuffer {
  const data = new DataView(new ArrayBuffer(hex.length / 2));
  for (let done = 0; done < hex.length; done += 8) {
    const at = Math.min(done, hex.length - 8);
    data.setUint32(at / 2, Number.parseInt(hex.slice(at, at + 8), 16));
  }
  return data.buffer;
}

/** The bytes in a page. A module keeps the first for itself. */
export const WASM_PAGE = 2 ** 16;

/** Throws if the engine lacks WebAssembly or its SIMD, or the page forbids it. */
export function compileModule(hex: string): object {
  return new WebAssembly.Module(decoded(hex));
}

/** The module's functions, over new memory of at least `size` bytes. */
export function linkModule(module: object, size: number): { exports: object; buffer: ArrayBuffer } {
  // Growing would detach a buffer, after which V8 checks for that at every access in the program.
  const pages = Math.ceil(size / WASM_PAGE);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const { exports } = new WebAssembly.Instance(module, { env: { memory } });
  return { exports, buffer: memory.buffer };
}
