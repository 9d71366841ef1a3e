/**
 * Reads and writes .npy, .npz and .safetensors files, and reads GGUF files and PyTorch checkpoints.
 *
 * @example
 * const model = openSafetensors('model.safetensors');
 * const table = model.get('embeddings.word_embeddings.weight');
 * saveNpy('first.npy', table.sliced(':10'));
 *
 * @module
 */

export { mapFile } from './disk/map.js';
export {
  loadNpy,
  loadNpyAsync,
  openNpz,
  openSafetensors,
  openTensors,
  openTensorsAsync,
} from './read/open.js';
export type {
  AsyncGetOptions,
  AsyncLoadOptions,
  AsyncOpenOptions,
  AsyncSource,
  Attribute,
  ByteSource,
  GetOptions,
  LoadOptions,
  MapOptions,
  ModelOptions,
  NamedArrays,
  NpzOptions,
  OnProgress,
  OpenOptions,
  RequestOptions,
  SafetensorsOptions,
  SaveOptions,
  Source,
  TensorFile,
  TensorInfo,
} from './types.js';
export { appendNpy, appendNpyAsync } from './write/append.js';
export { saveModel, saveModelAsync } from './write/model.js';
export {
  encodeNpy,
  encodeSafetensors,
  saveNpy,
  saveNpyAsync,
  saveNpz,
  saveNpzAsync,
  saveSafetensors,
  saveSafetensorsAsync,
} from './write/save.js';
