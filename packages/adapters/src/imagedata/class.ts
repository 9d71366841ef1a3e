import { StridedError } from '@strided/layout';

/** How an `ImageData`'s numbers are meant. An older engine has neither property. */
export interface Settings {
  colorSpace: string;
  pixelFormat: string;
}

/** The constructor of `ImageData`, as far as every canvas has it. */
export type ImageDataClass = new (
  data: ArrayBufferView,
  width: number,
  height: number,
  settings?: Settings,
) => Partial<Settings>;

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
