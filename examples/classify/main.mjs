// Classifies JPEGs with ResNet-50. Node prepares the input as the model's own processor would, and
// PyTorch reads it in place. It needs PyTorch and transformers, and the first run downloads the model.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { optionsFromPreprocessor, resize, startPython } from 'strided';
import { readJpeg } from './jpeg.mjs';

const USAGE = 'node examples/classify/main.mjs [--top N] photo.jpg...';
const MODEL = 'microsoft/resnet-50';

/** A batch of one for each file. It comes before the model, so that a bad file is reported at once. */
async function prepare(py, paths) {
  const file = py.import('huggingface_hub').hf_hub_download(MODEL, 'preprocessor_config.json');
  const options = optionsFromPreprocessor(JSON.parse(await readFile(file, 'utf8')));
  const inputs = [];
  for (const path of paths) {
    const picture = await readJpeg(path);
    inputs.push({ path, input: resize([picture], options) });
    picture.close();
  }
  return inputs;
}

async function classify(paths, top) {
  const py = startPython();
  const inputs = await prepare(py, paths);

  const [torch, transformers] = [py.import('torch'), py.import('transformers')];
  transformers.logging.disable_progress_bar();
  const model = transformers.AutoModelForImageClassification.from_pretrained(MODEL);
  model.requires_grad_(false);
  const { id2label, num_labels } = model.config;

  for (const { path, input } of inputs) {
    const pixelValues = torch.from_dlpack(input);
    assert.equal(BigInt(pixelValues.data_ptr()), input.ptr);
    const { logits } = await py.callAsync(model, [pixelValues]);
    const best = logits.squeeze(0).softmax(0).topk(Math.min(top, num_labels));
    const scores = py.toJs(best.values.tolist());
    console.log(path);
    for (const [rank, id] of py.toJs(best.indices.tolist()).entries()) {
      console.log(`  ${scores[rank].toFixed(7)}  ${String(id).padStart(3)}  ${id2label.get(id)}`);
    }
    input.close();
  }
}

try {
  const { values, positionals: paths } = parseArgs({
    options: { top: { type: 'string', default: '5' } },
    allowPositionals: true,
  });
  if (paths.length === 0) throw new Error(`name one JPEG or more: ${USAGE}`);
  if (!/^[1-9]\d*$/.test(values.top))
    throw new Error(`--top must be a whole number from 1 up, got '${values.top}'`);
  await classify(paths, Number(values.top));
} catch (error) {
  // A Python error has its remedy before its trace.
  console.error(`Error: ${error.message.split('\n\n')[0].replaceAll('\n', ' ')}`);
  process.exitCode = 1;
}
