/** The image processors of transformers whose steps `resize` can do, and their defaults. */

/** A parsed preprocessor_config.json. */
export type Config = Readonly<Record<string, unknown>>;

/** What sets one of transformers' classes apart. */
export interface Processor {
  /** The value of each key that a file may leave out. */
  defaults: Config;
  /** Keys that only some classes know, and that have no default. */
  keys?: readonly string[];
  /** Whether it never crops, whatever `do_center_crop` says. */
  skipsCrop?: boolean;
  /** Whether it refuses a shortest edge that comes without a longest. */
  needsBothEdges?: boolean;
}

const [BILINEAR, BICUBIC] = [2, 3];

const square = (side: number): Config => ({ height: side, width: side });

/** The processors, by their class's name without `ImageProcessor`. */
export function processors(): Map<string, Processor> {
  const halves = { image_mean: [0.5, 0.5, 0.5], image_std: [0.5, 0.5, 0.5] };
  const imageNet = { image_mean: [0.485, 0.456, 0.406], image_std: [0.229, 0.224, 0.225] };
  const openAi = {
    image_mean: [0.48145466, 0.4578275, 0.40821073],
    image_std: [0.26862954, 0.26130258, 0.27577711],
  };
  const byEdge = (edge: number) => ({ size: { shortest_edge: edge }, default_to_square: false });
  const cropped = { do_center_crop: true, crop_size: square(224) };
  const bicubic = { resample: BICUBIC };
  const rgb = { do_convert_rgb: true };
  const row = (...parts: Config[]): Processor => ({
    defaults: Object.assign(
      { do_resize: true, size: square(224), default_to_square: true, resample: BILINEAR },
      { do_rescale: true, rescale_factor: 1 / 255, do_normalize: true },
      ...parts,
    ),
  });

  const clip = { ...row(openAi, bicubic, rgb, byEdge(224), cropped), keys: ['use_square_size'] };
  const mobileNet = row(halves, byEdge(256), cropped);
  const detector = (own: Config): Processor => ({
    ...row(imageNet, { default_to_square: false }, own),
    keys: ['pad_and_return_pixel_mask'],
    skipsCrop: true,
    needsBothEdges: true,
  });
  const edges = { shortest_edge: 800, longest_edge: 1333 };
  const detr = detector({ size: edges, max_size: 1333, do_pad: true });
  return new Map([
    ['Beit', row(halves, bicubic, { crop_size: square(224) })],
    ['Bit', clip],
    ['Blip', row(openAi, bicubic, rgb, { size: square(384) })],
    ['ChineseCLIP', clip],
    ['CLIP', clip],
    ['ConditionalDetr', detr],
    ['ConvNext', row(halves, bicubic, byEdge(384), { crop_pct: 0.875 })],
    ['DeformableDetr', detr],
    ['DeiT', row(halves, bicubic, cropped, { size: square(256) })],
    ['Detr', detr],
    ['GroundingDino', detr],
    ['MobileNetV1', mobileNet],
    ['MobileNetV2', mobileNet],
    ['OwlViT', row(openAi, bicubic, rgb, { size: square(768), crop_size: square(768) })],
    ['Pvt', row(imageNet, bicubic)],
    ['RTDetr', detector({ size: square(640), do_normalize: false })],
    ['Segformer', { ...row(imageNet, { size: square(512) }), skipsCrop: true }],
    ['Siglip', row(halves, bicubic, rgb, { default_to_square: false })],
    ['ViT', row(halves)],
  ]);
}
