// Generated from crates/boundary by `npm run generate`. Do not edit.

export const CPU = 1;
export const CUDA = 2;
export const CUDA_HOST = 3;
export const CUDA_MANAGED = 13;
