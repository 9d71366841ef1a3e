/** uint8 HWC pixels to normalised float32 CHW planes, as an image model takes them. */

import { batched, compile, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped } from '../lib/memory.mjs';
import { smallWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';

const MEAN = [0.485, 0.456, 0.406];
const DEVIATION = [0.229, 0.224, 0.225];
const scale = DEVIATION.map((deviation) => 1 / (255 * deviation));
const bias = MEAN.map((mean, channel) => -mean / DEVIATION[channel]);

const NUMPY_SETUP = `
src = shaped(source, 'uint8', (height, width, 3)).transpose(2, 0, 1)
dst = shaped(target, 'float32', src.shape)
scale, bias = (np.float32(values).reshape(3, 1, 1) for values in (scale, bias))
`;
const NUMPY = [
  "out = np.add(np.multiply(src, scale, order='C'), bias, out=dst)",
  'out = np.multiply(src, scale, out=dst); out += bias',
  'out = dst; np.copyto(out, src); out *= scale; out += bias',
];
const TORCH_SETUP =
  't_src, t_dst, t_scale, t_bias = map(torch.from_numpy, (src, dst, scale, bias))';
const TORCH = [
  'out = t_dst.copy_(t_src).mul_(t_scale).add_(t_bias)',
  'out = torch.addcmul(t_bias, t_dst.copy_(t_src), t_scale, out=t_dst)',
];

const OPENCV_SETUP = `
image, settings = src.transpose(1, 2, 0), cv2.dnn.Image2BlobParams()
settings.scalefactor, settings.mean = scale.ravel().tolist(), (-bias / scale).ravel().tolist()
`;
const OPENCV = ['out = cv2.dnn.blobFromImageWithParams(image, dst[None], settings)'];

function loopFor(area) {
  const writes = scale.map(
    (factor, c) => `planes[${c * area} + i] = pixels[3 * i + ${c}] * ${factor} + ${bias[c]};`,
  );
  return compile(['planes', 'pixels'], `for (let i = 0; i < ${area}; i++) { ${writes.join(' ')} }`);
}

/** The pixels, the planes, the options of the copy, the check, and a plain loop's idiom. */
function normalising(height, width) {
  const area = height * width;
  const [source, target] = [noise(3 * area), block(12 * area)];
  const planes = new Float32Array(target.bytes.buffer, 0, 3 * area);
  const expected = new Float64Array(3 * area);
  for (let c = 0; c < 3; c++) {
    for (let i = 0; i < area; i++) {
      expected[c * area + i] = (source.bytes[3 * i + c] / 255 - MEAN[c]) / DEVIATION[c];
    }
  }
  const isRight = () => planes.every((value, i) => Math.abs(value - expected[i]) < 1e-5);
  const pass = loopFor(area);
  const loop = batched('one pass', [source.bytes], (pixels) => pass(planes, pixels), isRight);
  return { source, target, options: { cast: true, scale, bias, axis: 0 }, isRight, loop };
}

async function run(height, width, quick) {
  const { source, target, options, isRight, loop } = normalising(height, width);
  const src = shaped(source, 'uint8', [height, width, 3]).permuted([2, 0, 1]);
  const dst = shaped(target, 'float32', src.shape);
  const views = { source: source.view, target: target.view };
  const scope = new Scope(NUMPY_SETUP, { ...views, height, width, scale, bias });
  const idioms = (statements) => statements.map((statement) => scope.idiom(statement, isRight));
  const entrants = {
    Strided: [
      batched('dst.copyFrom(src, options)', [src], (s) => dst.copyFrom(s, options), isRight),
    ],
    NumPy: idioms(NUMPY),
    PyTorch: scope.optional('PyTorch', TORCH_SETUP, () => idioms(TORCH)),
    OpenCV: scope.optional('OpenCV', OPENCV_SETUP, () => idioms(OPENCV)),
    'JS loop': [loop],
  };
  const timings = await race(spoiling(target.bytes, entrants), smallWork(quick));
  scope.close();
  return { timings };
}

/** A classifier's input and a video frame. */
const imageSizes = (quick) => [[224, 224], quick ? [270, 480] : [1080, 1920]];

/** Each size. */
export function normaliseJobs({ quick }) {
  return imageSizes(quick).map(([height, width]) => ({
    id: `normalise/${height}x${width}`,
    suite: 'normalise',
    name: `normalise ${height}x${width}`,
    run: () => run(height, width, quick),
  }));
}
