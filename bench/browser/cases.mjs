/**
 * The copies that a page makes. A case's source is a dense array of `from` and `shape`, cut to the
 * `[start, stop]` of `bounds` on each axis and then permuted by `axes`. Its destination is dense and
 * of `to`, but `hasAlpha` gives each of its pixels a fourth byte, which is left alone. `loop` is
 * what one would write for that one copy from `src` to `dst`, with its sizes as constants.
 */

const MEAN = [0.485, 0.456, 0.406];
const DEVIATION = [0.229, 0.224, 0.225];
const NORMALISED = {
  scale: DEVIATION.map((deviation) => 1 / (255 * deviation)),
  bias: MEAN.map((mean, channel) => -mean / DEVIATION[channel]),
  axis: 0,
};

const eachPixel = (area, statementOf) =>
  `for (let i = 0; i < ${area}; i++) { ${[0, 1, 2].map(statementOf).join(' ')} }`;

function toPlanes([height, width], channels, to) {
  const options = to === 'float32' ? NORMALISED : undefined;
  const scaled = (c) => (options ? ` * ${options.scale[c]} + ${options.bias[c]}` : '');
  const area = height * width;
  return {
    name: `${channels === 4 ? 'rgba' : 'rgb'}-to-${options ? 'float-' : ''}planes-${height}x${width}`,
    ...{ from: 'uint8', to, options, shape: [height, width, channels], axes: [2, 0, 1] },
    bounds: [height, width, 3].map((stop) => [0, stop]),
    loop: eachPixel(area, (c) => `dst[${c * area} + i] = src[${channels} * i + ${c}]${scaled(c)};`),
  };
}

function toRgba([height, width], from) {
  const options = from === 'float32' ? { scale: 255, round: 'nearest' } : undefined;
  const area = height * width;
  return {
    name: `${options ? 'float-' : ''}planes-to-rgba-${height}x${width}`,
    ...{ from, to: 'uint8', options, shape: [3, height, width], axes: [1, 2, 0], hasAlpha: true },
    loop: eachPixel(
      area,
      (c) => `dst[4 * i + ${c}] = src[${c * area} + i]${options ? ' * 255' : ''};`,
    ),
  };
}

/** A case whose loops are nested in the order of the destination. */
function nested(name, from, shape, { axes = [...shape.keys()], bounds, to = from }) {
  const loops = axes.map((axis) => {
    const [start, stop] = bounds?.[axis] ?? [0, shape[axis]];
    return `for (let i${axis} = ${start}; i${axis} < ${stop}; i${axis}++)`;
  });
  const index = shape.reduce((outer, extent, axis) => `(${outer}) * ${extent} + i${axis}`, '0');
  const loop = `let at = 0; ${loops.join(' ')} dst[at++] = src[${index}];`;
  return { name: `${name}-${shape.join('x')}`, from, to, shape, axes, bounds, loop };
}

/** The cases, by group. If `quick`, pictures come in one small size. */
export function browserCases(quick) {
  const sizes = quick
    ? [[48, 64]]
    : [
        [224, 224],
        [640, 640],
        [1080, 1920],
      ];
  const transposed = { axes: [1, 0] };
  return {
    picture: sizes.flatMap((size) => [
      ...['float32', 'uint8'].flatMap((type) => [
        toPlanes(size, 4, type),
        toPlanes(size, 3, type),
        toRgba(size, type),
      ]),
      nested('transpose-bytes', 'uint8', size, transposed),
    ]),
    other: [
      nested('transpose-floats', 'float32', [128, 128], transposed),
      nested('transpose-floats', 'float32', [768, 768], transposed),
      nested('heads', 'float32', [128, 12, 64], { axes: [1, 0, 2] }),
      nested('crop', 'uint8', [480, 640, 4], {
        bounds: [
          [128, 352],
          [208, 432],
          [0, 4],
        ],
      }),
      nested('to-float16', 'float32', [256, 384], { to: 'float16' }),
    ],
  };
}
