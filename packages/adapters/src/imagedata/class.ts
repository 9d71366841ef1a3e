import { StridedError } from '@strided/layout';

/** The constructor of `ImageData`, as far as every canvas has it. */
export type ImageDataClass = new (data: Uint8ClampedArray, width: number, height: number) => object;

let loaded: ImageDataClass | undefined;

/** The global one if there is one, as in Deno, and else that of `@napi-rs/canvas`. */
export function imageDataClass(): ImageDataClass {
  const { ImageData } = globalThis as { ImageData?: ImageDataClass };
  if (ImageData !== undefined) return ImageData;
  const { createRequire } = process.getBuiltinModule('node:module');
  try {
    loaded ??= createRequire(import.meta.url ?? __filename)('@napi-rs/canvas').ImageData;
    return loaded as ImageDataClass;
  } catch (cause) {
    const message = 'Node has no ImageData of its own; install @napi-rs/canvas';
    throw new StridedError('ERR_UNAVAILABLE', message, { cause });
  }
}
