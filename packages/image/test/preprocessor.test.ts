import { optionsFromPreprocessor, resize } from '@strided/image';
import { StridedError } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';

const HALVES = [0.5, 0.5, 0.5];
const of = (name, keys = {}) => ({ image_processor_type: `${name}ImageProcessor`, ...keys });
const optionsOf = (name, keys?) => optionsFromPreprocessor(of(name, keys));
const untyped = { size: 384, image_mean: HALVES, image_std: HALVES };

function expectRefusal(config, message) {
  const call = () => optionsFromPreprocessor(config);
  expect(call).toThrow(StridedError);
  expect(call).toThrow(expect.objectContaining({ code: 'ERR_ARGUMENT' }));
  expect(call).toThrow(message);
}

describe('the processor', () => {
  test.each([
    { image_processor_type: 'DeiTImageProcessor' },
    { image_processor_type: 'DeiTImageProcessorFast' },
    { image_processor_type: 'DeiTImageProcessorPil' },
    { feature_extractor_type: 'DeiTFeatureExtractor' },
    { feature_extractor_type: 'ViTFeatureExtractor', image_processor_type: 'DeiTImageProcessor' },
  ])('that %j names gives its defaults', (config) => {
    expect(optionsFromPreprocessor(config)).toStrictEqual({
      size: [256, 256],
      crop: [224, 224],
      filter: 'bicubic',
      mean: HALVES,
      std: HALVES,
      channels: 'first',
    });
  });

  test("is ViT's when a plain config names none", () => {
    expect(optionsFromPreprocessor(untyped)).toEqual(optionsOf('ViT', { size: 384 }));
  });

  test.each([
    [{}, /names no processor.*lacks size.*image_processor_type/],
    [{ ...untyped, crop_size: 224 }, /names no processor.*has crop_size/],
    [{ ...untyped, max_size: 1333 }, /names no processor.*has max_size/],
    [{ ...untyped, size: { shortest_edge: 224 } }, /names no processor.*has shortest_edge/],
  ])('is not guessed for %j', expectRefusal);
});

describe('sizes', () => {
  test.each([
    ['ViT', { size: 96 }, [96, 96], undefined],
    ['ViT', { size: [96, 64] }, [96, 64], undefined],
    ['ViT', { size: { width: 64, height: 96, longest_edge: null } }, [96, 64], undefined],
    ['ViT', { size: 96, default_to_square: false }, { shortestEdge: 96 }, undefined],
    ['ViT', { do_resize: false, size: null, resample: null }, 'same', undefined],
    ['ViT', { do_pad: true, pad_size: 224 }, [224, 224], undefined],
    ['CLIP', { size: 96, crop_size: 80 }, { shortestEdge: 96 }, [80, 80]],
    ['CLIP', { do_center_crop: null }, { shortestEdge: 224 }, undefined],
    ['CLIP', { do_center_crop: undefined }, { shortestEdge: 224 }, [224, 224]],
    ['ConvNext', { size: 224 }, { shortestEdge: 256 }, [224, 224]],
    ['ConvNext', { size: 383, crop_pct: 0.9 }, { shortestEdge: 425 }, [383, 383]],
    ['ConvNext', { size: 384, crop_pct: null }, [384, 384], undefined],
    ['Detr', { size: 600 }, { shortestEdge: 600, longestEdge: 1333 }, undefined],
    ['Detr', { size: 600, max_size: 900 }, { shortestEdge: 600, longestEdge: 900 }, undefined],
    ['Segformer', { do_center_crop: true, crop_size: 8 }, [512, 512], undefined],
  ])('%s with %j resizes to %j and crops to %j', (name, keys, size, crop) => {
    const options = optionsOf(name, keys);
    expect([options.size, options.crop]).toEqual([size, crop]);
  });
});

describe('values', () => {
  const pixel = (...bytes) =>
    StridedMemoryView.fromTypedArray(Uint8Array.from(bytes), { shape: [1, 1, bytes.length] });

  test.each([
    [{}, [-1, -0.6, 1]],
    [{ do_normalize: false }, [0, 0.2, 1]],
    [{ do_rescale: false, image_mean: 1, image_std: [1, 2, 4] }, [-1, 25, 63.5]],
    [{ rescale_factor: 1 / 51, image_mean: [1, 2, 3] }, [-2, -2, 4]],
    [{ do_rescale: false, do_normalize: false }, [0, 51, 255]],
  ])('with %j, the bytes 0, 51 and 255 become %j', (keys, expected) => {
    const planes = resize(pixel(0, 51, 255), optionsOf('ViT', { do_resize: false, ...keys }));
    expect(planes.shape).toEqual([3, 1, 1]);
    expect([...planes.toTypedArray()]).toEqual(expected.map((value) => expect.closeTo(value, 5)));
  });

  test('a picture that the processor would convert to RGB is refused by resize', () => {
    const options = optionsOf('CLIP', { image_mean: 0.5, image_std: 0.5 });
    expect(() => resize(pixel(1, 2, 3, 4), options)).toThrow(/has 4 channels/);
    expect(() => resize(pixel(1), options)).toThrow(/has 1 channel/);
  });

  test('the options share no list with the config, or with the next call', () => {
    const config = of('ViT', { size: [8, 8] });
    const options = optionsFromPreprocessor(config);
    options.size[0] = options.mean[0] = 9;
    expect(optionsFromPreprocessor(config)).toMatchObject({ size: [8, 8], mean: HALVES });
  });
});

test('keys that change no pixel are let through', () => {
  const keys = {
    processor_class: 'TrOCRProcessor',
    data_format: 'channels_first',
    device: 'cuda',
    do_reduce_labels: true,
    return_tensors: 'pt',
    do_pad: true,
    size_divisor: null,
  };
  expect(optionsOf('ViT', keys)).toEqual(optionsOf('ViT'));
});

test.each([
  [of('Yolos'), /image_processor_type, .YolosImageProcessor.: only Beit, .* ViT are known/],
  [{ feature_extractor_type: 'WhisperFeatureExtractor' }, /feature_extractor_type, .Whisper/],
  [{ image_processor_type: 7 }, /image_processor_type, 7/],
  [of('ViT', { do_flip_channel_order: true }), /do_flip_channel_order, true: .*ViTImageProcessor/],
  [of('ViT', { crop_pct: 0.9 }), /crop_pct, 0.9/],
  [of('ViT', { auto_map: { AutoImageProcessor: 'own.Own' } }), /auto_map/],
  [of('ViT', { resample: 5 }), /resample, 5: .*3 \(bicubic\)/],
  [of('ViT', { resample: 'bicubic' }), /resample, .bicubic./],
  [of('ViT', { size: { longest_edge: 224 } }), /size, .*longest_edge: 224/],
  [of('RTDetr', { size: { max_height: 64, max_width: 64 } }), /size, .*max_height: 64/],
  [of('Detr', { pad_size: { height: 1333, width: 1333 } }), /pad_size, .*1333.*zeros\(\)/],
  [of('CLIP', { use_square_size: true }), /use_square_size/],
  [of('ConvNext', { size: 224, do_center_crop: true, crop_size: 200 }), /do_center_crop/],
  [of('ViT', { data_format: 'channels_last' }), /data_format, .channels_last./],
])('what resize cannot do is refused by name: %j', expectRefusal);

test.each([
  [null, /must be a parsed preprocessor_config.json, got null/],
  [undefined, /got undefined/],
  [[of('ViT')], /must be a parsed/],
  [Promise.resolve(of('ViT')), /must be a parsed/],
  [JSON.stringify(of('ViT')), /JSON.parse/],
  [Buffer.from('{}'), /JSON.parse/],
  [{ model_type: 'resnet', depths: [3, 4] }, /config.json of a model, .resnet./],
  [{ image_processor: of('ViT') }, /pass its image_processor/],
  [of('ViT', { size: '224' }), /size must be .*got .224./],
  [of('ViT', { size: 0 }), /size must be an integer from 1 .*got 0/],
  [of('ViT', { size: null }), /size must be .*got null/],
  [of('ViT', { do_resize: 'false' }), /do_resize must be true or false/],
  [of('ViT', { do_center_crop: true }), /crop_size must be .*got undefined/],
  [of('ViT', { image_std: [1, 0, 1] }), /image_std must be a number other than 0/],
  [of('ViT', { image_mean: [] }), /image_mean must be/],
  [of('ViT', { rescale_factor: 0 }), /rescale_factor must be a number above 0/],
  [of('ConvNext', { size: [224, 224] }), /size, .224, 224.: .* for ConvNeXt/],
  [of('RTDetr', { size: 640 }), /size, 640: .*longest_edge/],
  [of('CLIP', { crop_size: { height: 8 } }), /crop_size, { height: 8 }: give { height, width }/],
  [of('ConvNext', { size: 224, crop_pct: null }), /crop_pct must be/],
])('bad input gets a clear error: %j', expectRefusal);
