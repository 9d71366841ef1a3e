/**
 * Reads and writes .npy, .npz and .safetensors files.
 *
 * @example
 * using model = openSafetensors('model.safetensors');
 * using table = model.get('embeddings.word_embeddings.weight');
 * saveNpy('first.npy', table.sliced(':10'));
 *
 * @module
 */

export { mapFile } from './disk/map.js';
export { loadNpy, loadNpyAsync, openNpz, openSafetensors, openTensors } from './open.js';
export {
  encodeNpy,
  encodeSafetensors,
  saveNpy,
  saveNpyAsync,
  saveNpz,
  saveNpzAsync,
  saveSafetensors,
  saveSafetensorsAsync,
} from './save.js';
export type {
  GetOptions,
  LoadOptions,
  MapOptions,
  NamedArrays,
  NpzOptions,
  OpenOptions,
  SafetensorsOptions,
  Source,
  TensorFile,
  TensorInfo,
} from './types.js';
