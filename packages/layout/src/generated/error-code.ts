// Generated from crates/boundary by `npm run generate`. Do not edit.

/** What went wrong, for programs to branch on. The message is for people. */
export type ErrorCode =
  | 'ERR_ARGUMENT'
  | 'ERR_LAYOUT'
  | 'ERR_OVERFLOW'
  | 'ERR_BOUNDS'
  | 'ERR_DTYPE'
  | 'ERR_PROTOCOL'
  | 'ERR_READONLY'
  | 'ERR_CLOSED'
  | 'ERR_DEVICE'
  | 'ERR_OUT_OF_MEMORY'
  | 'ERR_CUDA'
  | 'ERR_PYTHON'
  | 'ERR_UNAVAILABLE'
  | 'ERR_FORMAT'
  | 'ERR_IO'
  | 'ERR_COMPILE';
