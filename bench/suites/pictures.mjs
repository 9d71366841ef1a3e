/** Pictures resized and normalised for a model, and video frames turned into RGB. */

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { fromYuv, resize } from '@strided/image';
import { batched, spoiling } from '../lib/javascript.mjs';
import { block, noise, shaped } from '../lib/memory.mjs';
import { pictureWork } from '../lib/paces.mjs';
import { Scope } from '../lib/python.mjs';
import { race } from '../lib/race.mjs';
import {
  agreeWithin,
  MEMORY_CASES,
  normalising,
  resizeCases,
  smoothPixels,
} from '../pictures/cases.mjs';
import { awaited, finisher, stepsOf } from '../pictures/steps.mjs';

const pathOf = (name) => fileURLToPath(new URL(`../pictures/${name}`, import.meta.url));

const PYTHON_SETUP = `${readFileSync(pathOf('peers.py'), 'utf8')}
pixels = shaped(source, 'uint8', (*size, 3))
model = Model(facts, shaped(target, 'float32', (3, *facts['result'])))
image = Image.fromarray(pixels)
`;
const TORCH_SETUP =
  'batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous(memory_format=torch.channels_last)';

async function sharpIdioms(copy, pixels, planes, isRight) {
  const { default: sharp } = await import('sharp');
  sharp.concurrency(1);
  sharp.cache(false);
  const [[height, width], [rows, columns]] = [copy.size, stepsOf(copy).resized];
  const finish = finisher(copy, planes, 3);
  const work = () =>
    sharp(pixels, { raw: { width, height, channels: 3 } })
      .resize(columns, rows, { fit: 'fill', kernel: 'linear' })
      .raw()
      .toBuffer()
      .then(finish);
  return [[awaited('resize, then a Strided copy', work, isRight)], sharp.versions.sharp];
}

async function raceResize(copy, quick) {
  const { size, options } = copy;
  const facts = { ...stepsOf(copy), ...normalising(options) };
  const count = 3 * facts.result[0] * facts.result[1];
  const [source, target] = [block(3 * size[0] * size[1]), block(4 * count)];
  source.bytes.set(smoothPixels(size, 3));
  const planes = new Float32Array(target.bytes.buffer, 0, count);
  const scope = new Scope(PYTHON_SETUP, { source: source.view, target: target.view, size, facts });
  scope.run('model.with_pillow(image)');
  const expected = planes.slice();
  const within = (levels) => () => agreeWithin(levels, planes, expected);
  const [picture, out] = [
    shaped(source, 'uint8', [...size, 3]),
    shaped(target, 'float32', [3, ...facts.result]),
  ];
  const pixels = source.bytes.subarray(0, picture.size);
  const [withSharp, version] = await sharpIdioms(copy, pixels, planes, within(3));
  const entrants = {
    Strided: [batched('resize', [picture], (from) => resize(from, { ...options, out }), within(0))],
    Pillow: [scope.idiom('out = model.with_pillow(image)', within(0))],
    PyTorch: scope.optional('PyTorch', TORCH_SETUP, () => [
      scope.idiom('out = model.with_pytorch(torch, batch)', within(2)),
    ]),
    sharp: withSharp,
  };
  const timings = await race(spoiling(target.bytes, entrants), pictureWork(quick));
  const versions = { Pillow: scope.value('Image.__version__'), sharp: version };
  scope.close();
  return { timings, versions };
}

const OPENCV_SETUP = `
frame, rgb = shaped(source, 'uint8', (height * 3 // 2, width)), shaped(target, 'uint8', (height, width, 3))
`;

async function raceYuv([height, width], quick) {
  const [source, target] = [noise(1.5 * height * width), block(3 * height * width)];
  const options = { format: 'NV12', width, height, matrix: 'bt601' };
  const expected = fromYuv(source.view, options).toTypedArray();
  const isRight = () => expected.every((value, at) => Math.abs(value - target.bytes[at]) <= 2);
  const out = shaped(target, 'uint8', [height, width, 3]);
  const scope = new Scope('', { source: source.view, target: target.view, height, width });
  const entrants = {
    Strided: [
      batched('fromYuv', [source.view], (from) => fromYuv(from, { ...options, out }), isRight),
    ],
    OpenCV: scope.optional('OpenCV', OPENCV_SETUP, () => [
      scope.idiom('out = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, rgb)', isRight),
    ]),
  };
  const timings = await race(spoiling(target.bytes, entrants), pictureWork(quick));
  scope.close();
  return { timings };
}

function extraMemory(name) {
  return { extraBytes: Number(execFileSync(process.execPath, [pathOf('extra-memory.mjs'), name])) };
}

/** Each resize, one frame, and the resizes whose memory is measured. */
export function pictureJobs({ quick }) {
  const frame = quick ? [360, 640] : [1080, 1920];
  const job = (suite, name, run) => ({
    id: `picture/${suite}/${name.replaceAll(' ', '-')}`,
    suite,
    name,
    run,
  });
  return [
    ...resizeCases(quick).map((copy) => job('resize', copy.name, () => raceResize(copy, quick))),
    job('yuv', `${frame.join('x')}-nv12-to-rgb`, () => raceYuv(frame, quick)),
    ...Object.keys(MEMORY_CASES)
      .slice(0, quick ? 1 : undefined)
      .map((name) => job('memory', name, () => extraMemory(name))),
  ];
}
