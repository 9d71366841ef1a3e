/** `optionsFromPreprocessor`: a model's preprocessor_config.json as the options of `resize`. */

import { refuse, shortListOf } from '../arguments.js';
import type { Filter, ResizeOptions } from '../resize/types.js';
import { configOf, factorOf, flagOf, processorOf, unsupported } from './config.js';
import type { Config } from './processors.js';
import { sizesOf } from './sizes.js';

/** In the order of Pillow's numbers for them. */
const FILTERS = ['nearest', 'lanczos', 'bilinear', 'bicubic', 'box'] as const;

function filterOf({ resample }: Config): Filter {
  if (typeof resample === 'number' && resample in FILTERS) return FILTERS[resample];
  const known = FILTERS.map((name, number) => `${number} (${name})`).join(', ');
  return unsupported('resample', resample, `choose one of Pillow's filters ${known}`);
}

function statisticOf(config: Config, key: 'image_mean' | 'image_std'): number[] {
  const value = config[key];
  const list = typeof value === 'number' ? [value] : shortListOf(value);
  const isDivisor = key === 'image_std';
  if (list?.every((entry) => Number.isFinite(entry) && !(isDivisor && entry === 0)))
    return list as number[];
  const kind = isDivisor ? 'a number other than 0' : 'a number';
  return refuse(`the config's ${key}`, `${kind}, or a list with one for each channel`, value);
}

function normalisationOf(config: Config): Pick<ResizeOptions, 'mean' | 'std'> {
  const [rescales, normalises] = [flagOf(config, 'do_rescale'), flagOf(config, 'do_normalize')];
  if (!rescales && !normalises) return {};
  // `resize` always divides by 255, so any other factor moves into the mean and the deviation.
  const gain = 255 * (rescales ? factorOf(config, 'rescale_factor') : 1);
  // With three entries, `resize` refuses a picture that transformers would first convert to RGB.
  const needsRgb = flagOf(config, 'do_convert_rgb');
  const folded = (list: number[]): number[] =>
    (needsRgb && list.length === 1 ? [...list, ...list, ...list] : list).map((each) => each / gain);
  return {
    mean: folded(normalises ? statisticOf(config, 'image_mean') : [0]),
    std: folded(normalises ? statisticOf(config, 'image_std') : [1]),
  };
}

/**
 * The options with which {@link resize} turns an RGB picture into the `pixel_values` that
 * transformers' image processor gives with its Pillow back end. `config` is a model's
 * preprocessor_config.json, parsed.
 *
 * @throws `ERR_ARGUMENT`, with its name, for a processor, step, filter or form of size that
 * `resize` cannot follow exactly.
 * @example
 * ```ts
 * const config = { feature_extractor_type: 'ConvNextFeatureExtractor', size: 224 };
 * console.log(optionsFromPreprocessor(config).crop); // [ 224, 224 ]
 * ```
 */
export function optionsFromPreprocessor(config: object): ResizeOptions {
  const given = configOf(config);
  const processor = processorOf(given);
  // As in transformers, a null replaces the default.
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  const whole = { ...processor.defaults, ...Object.fromEntries(entries) };
  if ((whole.data_format ?? 'channels_first') !== 'channels_first')
    unsupported('data_format', whole.data_format, "leave it out, and set channels to 'last'");
  const sizes = sizesOf(whole, processor);
  const filter = sizes.size === 'same' ? {} : { filter: filterOf(whole) };
  return { ...sizes, ...filter, ...normalisationOf(whole), channels: 'first' };
}
