// PyTorch, SciPy and a tokenizer, as a newcomer writes them: plain `if`, `===`, indexing and `await`.
import assert from 'node:assert/strict';
import { byEveryRoute } from '../routes.mjs';
import { python } from '../setup.mjs';

const py = python();
py.exec('import torch');
const torch = py.import('torch');

// Only a boolean tensor with no axes is a primitive.
for (const [route, value] of await byEveryRoute('torch.zeros(2).any()')) {
  assert.equal(value, false, route);
}
for (const source of [
  'torch.tensor(0)',
  'torch.tensor([True])',
  'torch.ones(2, device="meta").any()',
]) {
  assert.equal(typeof py.eval(source), 'function', source);
}
const scores = torch.tensor([1, 5, 2]);
assert.equal(['a', 'b', 'c'][scores.argmax()], 'b');
assert.equal(py.eval('["a", "b", "c"]')[scores.argmax()], 'b');
assert.equal(BigInt(torch.tensor(2n ** 53n + 1n)), 2n ** 53n + 1n);
assert.equal(py.toJs(torch.tensor(1.5)), 1.5);
assert.throws(() => (scores[scores.gt(3)] = 0), /torch\.Tensor.*py\.setItem/s);
assert.throws(() => (scores[scores.any()] = 0), /py\.setItem/);
assert.throws(() => scores + scores, { code: 'ERR_ARGUMENT' });
scores['1:'] = 0;
assert.deepEqual(py.toJs(scores), [1, 0, 0]);

// A training loop
torch.manual_seed(0);
const inputs = torch.randn(64, 2);
const labels = inputs[':, 0'].gt(inputs[':, 1']).long();
const model = torch.nn.Sequential(torch.nn.Linear(2, 2));
const optimizer = torch.optim.SGD(model.parameters(), py.kwargs({ lr: 1 }));
let loss;
let steps = 0;
do {
  optimizer.zero_grad();
  loss = torch.nn.functional.cross_entropy(await py.callAsync(model, [inputs]), labels);
  if (loss.isnan()) assert.fail('the loss is NaN');
  loss.backward();
  optimizer.step();
} while (loss > 0.1 && ++steps < 1000);
assert.ok(steps > 1 && steps < 1000, `${steps} steps`);
assert.ok(model(inputs).argmax(1).eq(labels).sum() >= 60);
assert.equal(model.state_dict()['0.weight'].shape[0], 2);

// SciPy
const { optimize, stats } = py.import('scipy');
const result = optimize.minimize((x) => (x[0] - 1) ** 2 + (x[1] + 2) ** 2, [0, 0]);
assert.deepEqual([result.success, result.status], [true, 0]);
assert.deepEqual([result.x[0].toFixed(3), result.x[1].toFixed(3)], ['1.000', '-2.000']);
const cutShort = optimize.minimize(optimize.rosen, [9, 9], py.kwargs({ options: { maxiter: 1 } }));
assert.equal(cutShort.success, false);
const { mode, count } = stats.mode([3, 7, 7]);
assert.deepEqual([mode, count], [7, 2]);
assert.equal(JSON.parse(JSON.stringify(result)).success, true);

// A tokenizer, and a model that takes its output
const { Tokenizer, models, pre_tokenizers: splitters } = py.import('tokenizers');
const words = Tokenizer(models.WordLevel({ '?': 0, red: 1, fox: 2 }, '?'));
words.pre_tokenizer = splitters.Whitespace();
const { BertConfig, BertModel, PreTrainedTokenizerFast } = py.import('transformers');
const tokenizer = PreTrainedTokenizerFast(py.kwargs({ tokenizer_object: words, pad_token: '?' }));
const batch = tokenizer(['red fox', 'fox'], py.kwargs({ padding: true, return_tensors: 'pt' }));
assert.deepEqual(py.toJs(batch.input_ids[':, 0']), [1, 2]);
assert.equal(batch.attention_mask.all(), false);
const sizes = { vocab_size: 3, hidden_size: 12, num_hidden_layers: 1, intermediate_size: 4 };
const bert = BertModel(BertConfig(py.kwargs(sizes)));
batch.input_ids = batch.input_ids[':1'];
batch.attention_mask = batch.attention_mask[':1'];
delete batch.token_type_ids;
assert.deepEqual(py.toJs(bert(py.kwargs(batch)).last_hidden_state.shape), [1, 2, 12]);
const output = bert(py.kwargs({ ...batch, output_hidden_states: true }));
assert.deepEqual([output.hidden_states.length, bert.config.to_dict().hidden_size], [2, 12]);
