// Sentence embeddings from transformers.js are searched in NumPy and stored in Arrow, with no copy.
// `node examples/text/main.mjs [query]`. The first run downloads the model into .cache/.
import assert from 'node:assert/strict';
import { pipeline } from '@huggingface/transformers';
import { fromArrow, toArrow } from '@strided/adapters/arrow';
import { fromTransformers } from '@strided/adapters/transformers';
import { Table, Utf8, vectorFromArray } from 'apache-arrow';
import { StridedMemoryView, startPython } from 'strided';

const query = process.argv.slice(2).join(' ') || 'How do I bake bread?';
const sentences = [
  'The train to Lisbon leaves at nine.',
  'Knead the dough, let it rise, and put it in a hot oven.',
  'Jupiter is the largest planet in the solar system.',
  'The goalkeeper saved a penalty in the last minute.',
  'Interest rates fell for the third month running.',
];

const embed = await pipeline('feature-extraction', 'Xenova/all-MiniLM-L6-v2', {
  dtype: 'fp32',
  cache_dir: '.cache/huggingface',
});
const output = await embed([query, ...sentences], { pooling: 'mean', normalize: true });
const embeddings = fromTransformers(output, { copy: false });
await embed.dispose();
const corpus = embeddings.sliced('1:');
console.log(`Embedded the sentences as ${corpus}`);

const np = startPython().import('numpy');
const matrix = np.from_dlpack(corpus);
assert.equal(BigInt(matrix.ctypes.data), corpus.ptr);
// The rows have length 1, so their dot products are cosines.
const similarities = matrix.dot(np.from_dlpack(embeddings.sliced(0)));
const scores = StridedMemoryView.from(similarities);
const ranking = StridedMemoryView.from(np.flip(np.argsort(similarities)));

const table = new Table({
  sentence: vectorFromArray(sentences, new Utf8()),
  score: toArrow(scores, { copy: false }),
  embedding: toArrow(corpus, { copy: false }),
});
const stored = fromArrow(table.getChild('embedding'));
assert.equal(stored.ptr, corpus.ptr);
console.log('transformers.js, NumPy and Arrow hold the embeddings at one address');
console.log(`Arrow table: ${table.schema.fields.join(', ')}`);

console.log(`\nNearest to "${query}":`);
for (const row of ranking.toArray()) {
  const { sentence, score } = table.get(Number(row));
  console.log(`${score.toFixed(3).padStart(7)}  ${sentence}`);
}
for (const view of [embeddings, scores, ranking, stored]) view.close();
