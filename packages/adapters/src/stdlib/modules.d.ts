// stdlib has no `exports`, so an ES module must name these files, and their types lie elsewhere.

declare module '@stdlib/ndarray/ctor/lib/index.js' {
  export { default } from '@stdlib/ndarray/ctor/docs/types/index.js';
}

declare module '@stdlib/ndarray/base/buffer-ctors/lib/index.js' {
  export default function ctors(
    dtype: string,
  ): new (
    buffer: ArrayBufferLike,
    byteOffset: number,
    length: number,
  ) => ArrayLike<unknown>;
}
