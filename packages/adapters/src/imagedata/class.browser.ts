import type { ImageDataClass } from './class.js';

declare const ImageData: ImageDataClass;

/** Pages and workers both have it. */
export const imageDataClass = (): ImageDataClass => ImageData;
