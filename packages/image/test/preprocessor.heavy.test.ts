// `optionsFromPreprocessor` and `resize` against transformers' own processors, on their Pillow back end.
import { readFileSync } from 'node:fs';
import { optionsFromPreprocessor, placementOf, resize } from '@strided/image';
import { startPython } from '@strided/python';
import { expect, test } from 'vitest';
import { processors } from '../src/preprocessor/processors.js';

const py = startPython();
py.exec(`
import json
import numpy as np
import transformers
from huggingface_hub import hf_hub_download
from PIL import Image
from transformers.image_transforms import get_size_with_aspect_ratio
from transformers.models.auto.image_processing_auto import AutoImageProcessor

def noise(height, width):
    return np.random.default_rng(height).integers(0, 256, (height, width, 3), dtype="uint8")

def of_model(name):
    return AutoImageProcessor.from_pretrained(name, backend="pil")

def of_config(text):
    config = json.loads(text)
    return getattr(transformers, config["image_processor_type"] + "Pil").from_dict(config)

def gap(processor, picture, ours):
    assert processor.backend == "pil"
    theirs, ours = processor(Image.fromarray(picture)).pixel_values[0], np.from_dlpack(ours)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype), (picture.shape, ours.shape, theirs.shape)
    return float(np.abs(ours.astype("float32") - theirs).max())

def sizes(pictures, shortest, longest):
    return [list(get_size_with_aspect_ratio(picture, shortest, longest)) for picture in pictures]
`);
const call = (name, ...args) => py.eval(name)(...args);

const SIZES = {
  landscape: [480, 640],
  portrait: [640, 427],
  tall: [1500, 90],
  square: [224, 224],
  tiny: [2, 3],
  odd: [333, 517],
  panorama: [401, 2999],
};
const pictures = Object.entries(SIZES).map(([name, size]) => [name, call('noise', ...size)]);

function expectSameValues(processor, config) {
  const options = optionsFromPreprocessor(config);
  for (const [name, picture] of pictures) {
    using ours = resize(picture, options);
    expect(call('gap', processor, picture, ours), name).toBeLessThan(1e-5);
  }
}

test.each([
  'microsoft/resnet-50',
  'google/vit-base-patch16-224',
  'facebook/dinov2-small',
  'facebook/detr-resnet-50',
])("the file of %s gives its processor's values", (model) => {
  const path = call('hf_hub_download', model, 'preprocessor_config.json');
  expectSameValues(call('of_model', model), JSON.parse(readFileSync(path, 'utf8')));
});

const of = (name, keys = {}) => ({ image_processor_type: `${name}ImageProcessor`, ...keys });
const processorOf = (config) => call('of_config', JSON.stringify(config));
const names = [...processors().keys()];

test.each(names)("the defaults of %s are transformers', left out or saved", (name) => {
  const processor = processorOf(of(name));
  expectSameValues(processor, of(name));
  const saved = JSON.parse(processor.to_json_string());
  expect(optionsFromPreprocessor(saved)).toEqual(optionsFromPreprocessor(of(name)));
});

test.each(names)(
  '%s reads a bare size, and steps that are off by default, as it should',
  (name) => {
    const steps = { do_normalize: true, do_center_crop: name !== 'ConvNext', crop_size: 40 };
    // RT-DETR's processor takes no bare number.
    const config = of(name, { size: name === 'RTDetr' ? [48, 40] : 48, ...steps });
    expectSameValues(processorOf(config), config);
  },
);

test.each([
  ...[0, 1, 2, 3, 4].map((resample) => of('ViT', { resample, size: [61, 90] })),
  of('ViT', { size: 50, default_to_square: false }),
  of('ViT', { size: { shortest_edge: 50, longest_edge: 70 } }),
  of('ViT', { do_rescale: false, image_mean: [124, 116, 104], image_std: [58, 57, 56] }),
  of('ViT', { rescale_factor: 1 / 127.5, image_mean: 1, image_std: 1 }),
  of('ViT', { do_normalize: false, rescale_factor: 1 / 256 }),
  of('ViT', { do_normalize: false, do_rescale: false }),
  of('ViT', { do_pad: true, pad_size: 224 }),
  of('Beit', { do_center_crop: true, size: 256 }),
  of('OwlViT', { do_center_crop: true, size: 64 }),
  of('CLIP', { do_resize: false, crop_size: { height: 225, width: 300 } }),
  of('CLIP', { size: 50, do_center_crop: null, do_normalize: null }),
  of('ConvNext', { size: 383, crop_pct: 0.9 }),
  of('ConvNext', { size: 51, crop_pct: 1.15 }),
  of('ConvNext', { size: 384, do_center_crop: true, crop_size: 101 }),
  of('Detr', { size: 60, max_size: 100, default_to_square: true }),
  of('Detr', { size: { shortest_edge: 60, longest_edge: 100 }, max_size: 70 }),
])("%j gives its processor's values", (config) => {
  expectSameValues(processorOf(config), config);
});

test("sizes round as DETR's do, for pictures of every proportion", () => {
  const sides = Array.from({ length: 120 }, (_, at) => 20 + 31 * at).concat(750, 800, 1333, 2666);
  const all = sides.flatMap((height) => sides.map((width) => [height, width]));
  const options = optionsFromPreprocessor(of('Detr'));
  const expected = py.toJs(call('sizes', all, 800, 1333));
  expect(all.map((size) => placementOf(size, options).size)).toEqual(expected);
});
