import { expect, test } from 'vitest';
import { root } from '../support/child.js';
import { runExample, scratchDirectories } from './support.js';

const newDirectory = scratchDirectories();

test('the images example gets the same scores from ONNX Runtime and PyTorch', async () => {
  const { code, stdout, stderr } = await runExample('images', [], root);
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/PyTorch read the batch in place, and agrees/);
});

test('the text example finds the nearest sentence, with one copy of the embeddings', async () => {
  const { code, stdout, stderr } = await runExample('text', ['Which world is biggest?'], root);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('at one address');
  expect(stdout).toContain('embedding: FixedSizeList[384]<Float32>');
  expect(stdout).toMatch(/biggest\?":\n +0\.\d+ +Jupiter/);
}, 300_000);

test("the embeddings example pads a batch from a real model's file, as PyTorch does", async () => {
  const { code, stdout, stderr } = await runExample(
    'embeddings',
    ['Short.', 'One of six more words'],
    newDirectory(),
  );
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('shape [2, 7, 384], float32');
  expect(stdout).toContain("PyTorch's own lookup agrees");
}, 300_000);
