// The page: `npm run start:browser` serves it.
import { fromImageData } from '@strided/adapters/imagedata';
import { encodeNpy } from 'strided';
import { decodePicture } from './picture.js';
import { imageOfPlane, planesOf } from './planes.js';

const $ = (selector) => document.querySelector(selector);
const fields = $('form').elements;

/** The picture that is open, the planes that are shown, and the file that was chosen last. */
let opened;
let planes;
let latest;

function draw(canvas, image) {
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext('2d').putImageData(image, 0, 0);
}

function readForm() {
  const [left, top, width, height] = ['left', 'top', 'width', 'height'].map(
    (name) => fields[name].valueAsNumber,
  );
  const [mirror, upend] = [fields.mirror.checked, fields.upend.checked];
  return { left, top, width, height, mirror, upend, range: fields.range.value };
}

function update() {
  const settings = readForm();
  const { left, top, width, height, range } = settings;
  const [rows, columns] = opened.pixels.shape;
  const fits = $('form').checkValidity() && left + width <= columns && top + height <= rows;
  $('#problem').textContent = fits
    ? ''
    : `The crop must be whole pixels, within ${columns} by ${rows}.`;
  $('#download').disabled = !fits;
  $('#planes').hidden = !fits;
  $('#result').textContent = '';
  if (!fits) return;

  const started = performance.now();
  planes = planesOf(opened.pixels, settings);
  const time = (performance.now() - started).toFixed(1);
  $('#result').textContent = `float32 [${planes.shape.join(', ')}], made in one pass of ${time} ms`;
  const gaps = [
    top / rows,
    1 - (left + width) / columns,
    1 - (top + height) / rows,
    left / columns,
  ];
  $('#frame').style.inset = gaps.map((gap) => `${100 * gap}%`).join(' ');
  for (const [channel, canvas] of document.querySelectorAll('#planes canvas').entries()) {
    draw(canvas, imageOfPlane(planes, channel, range));
  }
}

async function open(file) {
  latest = file;
  try {
    if (file === undefined)
      throw new Error('That is not a file. Save the picture first, and drop that.');
    const image = await decodePicture(file);
    if (file !== latest) return;
    opened = { name: file.name, pixels: fromImageData(image) };
    draw($('#picture'), image);
    const { width, height } = image;
    $('#source').textContent = `${file.name}, ${width} by ${height}`;
    for (const [name, value] of Object.entries({ left: 0, top: 0, width, height }))
      fields[name].value = value;
    $('main').hidden = false;
    update();
  } catch (error) {
    if (file === latest) $('#problem').textContent = error.message;
  }
}

function download() {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([encodeNpy(planes)]));
  link.download = `${opened.name.replace(/\.\w+$/, '')}.npy`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

$('#file').addEventListener(
  'change',
  ({ target }) => target.files.length > 0 && open(target.files[0]),
);
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
$('form').addEventListener('input', update);
$('form').addEventListener('submit', (event) => {
  event.preventDefault();
  download();
});
