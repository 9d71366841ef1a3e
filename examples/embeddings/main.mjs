// From a model's file to a batch's: looks up the token embeddings of all-MiniLM-L6-v2, pads them, and
// saves them. `node examples/embeddings/main.mjs [sentence...]`. The first run downloads the model.
// Python tokenises, and checks the result; it needs PyTorch and transformers.
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { openSafetensors, StridedMemoryView, saveSafetensors, startPython } from 'strided';

const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const given = process.argv.slice(2);
const sentences =
  given.length > 0 ? given : ['Tensors live in files.', 'A batch needs padding to one length.'];

const py = startPython();
const transformers = py.import('transformers');
const tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL);
const tokens = py.toJs(tokenizer(sentences).input_ids);

const model = openSafetensors(
  py.import('huggingface_hub').hf_hub_download(MODEL, 'model.safetensors'),
  { mmap: true },
);
const table = model.get('embeddings.word_embeddings.weight').expect('float32', [null, 384]);
model.close();
console.log(`Mapped ${table}, one of ${model.names.length} tensors`);

const ids = StridedMemoryView.stack(tokens, {
  dtype: 'int64',
  pad: { value: tokenizer.pad_token_id },
});
const mask = StridedMemoryView.stack(
  tokens.map((list) => list.map(() => true)),
  { pad: {} },
);
const embeddings = table.take(ids);
console.log(`Looked up ${embeddings}`);

mkdirSync('out', { recursive: true });
const path = resolve('out/embeddings.safetensors');
saveSafetensors(path, { ids, mask, embeddings }, { metadata: { model: MODEL } });
for (const view of [table, ids, mask, embeddings]) view.close();

transformers.logging.disable_progress_bar();
const saved = py.import('safetensors.torch').load_file(path);
const batch = tokenizer(sentences, py.kwargs({ padding: true, return_tensors: 'pt' }));
const layer = transformers.AutoModel.from_pretrained(MODEL).get_input_embeddings();
assert.ok(saved.get('ids').equal(batch.input_ids));
assert.ok(saved.get('mask').equal(batch.attention_mask.bool()));
assert.ok(saved.get('embeddings').equal(layer(batch.input_ids)));
console.log(`Wrote ${path}, and PyTorch's own lookup agrees with it`);
