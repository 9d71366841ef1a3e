// What each model takes, as the options of `resize`.

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };

/** By key: a name, the steps in words, and the options. */
export const MODELS = {
  resnet: {
    name: 'ResNet-50',
    steps: "Shortest edge to 256, bicubic; the middle 224 by 224; ImageNet's mean and deviation.",
    options: { size: { shortestEdge: 256 }, filter: 'bicubic', crop: [224, 224], ...IMAGENET },
  },
  vit: {
    name: 'ViT',
    steps: 'Stretched to 224 by 224, bilinear; values from -1 to 1.',
    options: { size: [224, 224], filter: 'bilinear', mean: 0.5, std: 0.5 },
  },
  letterbox: {
    name: 'Letterbox, for a detector',
    steps: 'Fitted into 640 by 640, bilinear; padded with 114; values from 0 to 1.',
    options: { size: [640, 640], fit: 'contain', background: 114, mean: 0, std: 1 },
  },
  same: {
    name: 'Any size',
    steps: "Not resized; ImageNet's mean and deviation.",
    options: { size: 'same', ...IMAGENET },
  },
};
