/** Finds a config's processor, and checks that each of its keys is understood. */

import { describe, isObject, StridedError } from '@strided/layout/internal';
import { refuse } from '../arguments.js';
import { type Config, type Processor, processors } from './processors.js';

/** The keys of resizing and normalising, which are all that ViT's processor needs. */
const PLAIN_KEYS = [
  'do_resize',
  'size',
  'resample',
  'do_rescale',
  'rescale_factor',
  'do_normalize',
  'image_mean',
  'image_std',
];

/** The other keys that every class knows. */
const COMMON_KEYS = [
  'image_processor_type',
  'feature_extractor_type',
  'default_to_square',
  'do_center_crop',
  'crop_size',
  'do_convert_rgb',
  'do_pad',
  'pad_size',
  'data_format',
];

/** These concern labels, text, or how Python holds the arrays, and change no pixel. */
const HARMLESS_KEYS = [
  '_processor_class',
  '_valid_processor_keys',
  'device',
  'disable_grouping',
  'do_convert_annotations',
  'do_reduce_labels',
  'format',
  'image_seq_length',
  'input_data_format',
  'processor_class',
  'reduce_labels',
  'return_segmentation_masks',
  'return_tensors',
  'transformers_version',
];

const CLASS_NAME = /^(.+)(?:ImageProcessor(?:Fast|Pil)?|FeatureExtractor)$/;

/** Sizes are objects, whose contents `describe` leaves out. */
function shown(value: unknown): string {
  if (!isObject(value) || Array.isArray(value)) return describe(value);
  const entries = Object.entries(value).map(([key, entry]) => `${key}: ${describe(entry)}`);
  return `{ ${entries.join(', ')} }`;
}

/** Throws `ERR_ARGUMENT` for a setting that `resize` cannot follow exactly. */
export function unsupported(key: string, value: unknown, reason: string): never {
  throw new StridedError(
    'ERR_ARGUMENT',
    `cannot follow the config's ${key}, ${shown(value)}: ${reason}`,
  );
}

/** `given`, if it can be a parsed preprocessor_config.json. */
export function configOf(given: unknown): Config {
  const wanted = 'a parsed preprocessor_config.json';
  if (typeof given === 'string' || ArrayBuffer.isView(given))
    refuse('the config', `${wanted} (call JSON.parse on the file's text)`, given);
  if (Object.prototype.toString.call(given) !== '[object Object]')
    refuse('the config', wanted, given);
  const config = given as Config;
  if (isObject(config.image_processor)) {
    const message = 'the config is a processor_config.json; pass its image_processor';
    throw new StridedError('ERR_ARGUMENT', message);
  }
  if ('model_type' in config || 'architectures' in config) {
    const model = describe(config.model_type ?? config.architectures);
    const message = `the config is the config.json of a model, ${model}; pass the preprocessor_config.json beside it`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  return config;
}

/** The first key with a value that is neither in `known` nor harmless. */
function strangeKey(config: Config, known: string[]): string | undefined {
  return Object.keys(config).find(
    (key) => config[key] != null && !known.includes(key) && !HARMLESS_KEYS.includes(key),
  );
}

/** The oldest files name no class. transformers then asks the model, which cannot be done here. */
function checkLooksLikeVit(config: Config): void {
  const missing = ['size', 'image_mean', 'image_std'].find((key) => config[key] == null);
  const hasEdge = isObject(config.size) && 'shortest_edge' in config.size;
  const extra = strangeKey(config, PLAIN_KEYS) ?? (hasEdge ? 'shortest_edge' : undefined);
  if (missing === undefined && extra === undefined) return;
  throw new StridedError(
    'ERR_ARGUMENT',
    `the config names no processor, and is not ViT's, as it ${missing ? `lacks ${missing}` : `has ${extra}`}; ` +
      "add the model's, as in { ...config, image_processor_type: 'CLIPImageProcessor' }",
  );
}

/** The processor that `config` names. Throws if it is unknown, or does not know one of the keys. */
export function processorOf(config: Config): Processor {
  const typeKey =
    config.image_processor_type == null ? 'feature_extractor_type' : 'image_processor_type';
  if (config[typeKey] == null) checkLooksLikeVit(config);
  const type = config[typeKey] ?? 'ViTImageProcessor';
  const table = processors();
  const processor = table.get(CLASS_NAME.exec(typeof type === 'string' ? type : '')?.[1] ?? '');
  if (processor === undefined) {
    const known = [...table.keys()].join(', ');
    unsupported(typeKey, type, `only ${known} are known; write the options of resize yourself`);
  }
  const { defaults, keys = [] } = processor;
  const key = strangeKey(config, [
    ...PLAIN_KEYS,
    ...COMMON_KEYS,
    ...Object.keys(defaults),
    ...keys,
  ]);
  if (key === undefined) return processor;
  const reason = `it is no known setting of ${type}; leave it out if it changes no pixel`;
  return unsupported(key, config[key], reason);
}

/** Whether a step is on. As in Python, null is off. */
export function flagOf(config: Config, key: string): boolean {
  const value = config[key] ?? false;
  return typeof value === 'boolean' ? value : refuse(`the config's ${key}`, 'true or false', value);
}

/** The value of `key`, which must be above 0. */
export function factorOf(config: Config, key: string): number {
  const value = config[key];
  if (typeof value === 'number' && value > 0 && value < Infinity) return value;
  return refuse(`the config's ${key}`, 'a number above 0', value);
}
