// Generated from crates/boundary by `npm run generate`. Do not edit.

export const COPY = 0;
export const TAKE = 1;
export const PARTS = 2;
export const FILE = 3;
export const RESIZE = 4;
export const YUV = 5;
export const DEQUANTISE = 6;
