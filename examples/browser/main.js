// The page: `npm run start:browser` serves it.
import { encodeNpy } from 'strided';
import { fitted } from './crop.js';
import { MODELS } from './models.js';
import { decodePicture } from './picture.js';
import { chosenPart, planesOf, previewOf, thumbnailOf } from './planes.js';

const $ = (selector) => document.querySelector(selector);
const fields = $('form').elements;
const CROP_FIELDS = ['left', 'top', 'width', 'height'];

/** The picture that is open, and the file that was chosen last. */
let opened;
let latest;
/** The part of the picture and the options that the form asks for, unless a field is wrong. */
let wanted;
let isPreviewing = false;

function draw(canvas, image) {
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext('2d').putImageData(image, 0, 0);
}

function say(element, { text = '', isWrong = false } = {}) {
  element.textContent = text;
  element.classList.toggle('wrong', isWrong);
}

function showResult(note) {
  say($('#result'), note);
  $('#download').disabled = Boolean(note.isWrong);
  $('#planes').hidden = Boolean(note.isWrong);
}

/** Runs one resize at a time, and skips the settings that came and went meanwhile. */
async function preview() {
  if (isPreviewing) return;
  isPreviewing = true;
  $('#planes').ariaBusy = true;
  for (let shown; wanted && shown !== wanted; ) {
    shown = wanted;
    try {
      const { shape, images } = await previewOf(shown.part, shown.options);
      if (!wanted) break;
      for (const [channel, canvas] of document.querySelectorAll('#planes canvas').entries())
        draw(canvas, images[channel]);
      showResult({ text: `float32 [${shape.join(', ')}]` });
    } catch (error) {
      if (shown === wanted) showResult({ text: failure(error), isWrong: true });
    }
  }
  $('#planes').ariaBusy = false;
  isPreviewing = false;
}

/** The options are the page's own, so only the crop's proportions can be a wrong argument. */
function failure({ code, message }) {
  if (code === 'ERR_ARGUMENT') return 'The crop is too long and thin for this model.';
  return `The planes cannot be made: ${message}`;
}

function showFrame({ left, top, width, height }, [rows, columns]) {
  const gaps = [
    top / rows,
    1 - (left + width) / columns,
    1 - (top + height) / rows,
    left / columns,
  ];
  $('#frame').style.inset = gaps.map((gap) => `${100 * gap}%`).join(' ');
}

function update() {
  const { pixels } = opened;
  const { steps, options } = MODELS[fields.model.value];
  $('#steps').textContent = steps;
  const numbers = CROP_FIELDS.map((name) => [name, fields[name].valueAsNumber]);
  const { crop, notes } = fitted(Object.fromEntries(numbers), pixels.shape);
  for (const name of CROP_FIELDS) {
    say($(`#${name}-note`), notes[name]);
    fields[name].ariaInvalid = Boolean(notes[name]?.isWrong);
  }
  if (crop === undefined) {
    wanted = undefined;
    showResult({ text: 'Correct the crop first.', isWrong: true });
    return;
  }
  showFrame(crop, pixels.shape);
  const flips = { mirror: fields.mirror.checked, upend: fields.upend.checked };
  wanted = { part: chosenPart(pixels, crop, flips), options };
  preview();
}

/** Makes the crop the whole picture, and keeps the arrow keys within it. */
function resetCrop([height, width]) {
  Object.assign(fields.left, { min: 0, max: width - 1, value: 0 });
  Object.assign(fields.top, { min: 0, max: height - 1, value: 0 });
  Object.assign(fields.width, { min: 1, max: width, value: width });
  Object.assign(fields.height, { min: 1, max: height, value: height });
}

async function open(file) {
  latest = file;
  try {
    if (file === undefined)
      throw new Error('That is not a file. Save the picture first, and drop that.');
    const pixels = await decodePicture(file);
    const thumbnail = await thumbnailOf(pixels);
    if (file !== latest) return;
    opened = { name: file.name, pixels };
    draw($('#picture'), thumbnail);
    $('#source').textContent = `${file.name}, ${pixels.shape[1]} by ${pixels.shape[0]}`;
    $('#problem').textContent = '';
    $('main').hidden = false;
    resetCrop(pixels.shape);
    update();
  } catch (error) {
    if (file !== latest) return;
    $('#problem').textContent = error.message;
    // A file can be dropped far down the page.
    $('#problem').scrollIntoView({ block: 'nearest' });
  }
}

async function download() {
  const link = document.createElement('a');
  link.download = `${opened.name.replace(/\.\w+$/, '')}.npy`;
  try {
    const planes = await planesOf(wanted.part, wanted.options);
    link.href = URL.createObjectURL(new Blob([encodeNpy(planes)]));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  } catch (error) {
    say($('#result'), { text: failure(error), isWrong: true });
  }
}

for (const [key, { name }] of Object.entries(MODELS)) fields.model.add(new Option(name, key));

$('#choose').addEventListener('click', () => $('#file').click());
$('#file').addEventListener('change', ({ target }) => {
  if (target.files.length > 0) open(target.files[0]);
  // Otherwise the same file, chosen again, is no change.
  target.value = '';
});
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
$('form').addEventListener('input', update);
$('#download').addEventListener('click', download);
