import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { outputOf, root } from '../support/child.js';
import { python, runExample } from './support.js';

test('the token server streams to several clients, and stops for one that hangs up', async () => {
  const { code, stdout, stderr } = await runExample('token-server', ['--bench'], root);
  expect(code, stderr).toBe(0);
  const generate = `
import json, transformers as t
name, prompt = "distilbert/distilgpt2", "My favourite food is"
tokenizer, model = t.AutoTokenizer.from_pretrained(name), t.AutoModelForCausalLM.from_pretrained(name)
tokens = model.generate(**tokenizer(prompt, return_tensors="pt"), max_new_tokens=40, do_sample=False)
print(json.dumps(tokenizer.decode(tokens[0]), ensure_ascii=False))`;
  expect(stdout).toContain(await outputOf(python, ['-c', generate]));
  expect(Number(/stopped after (\d+) of 500/.exec(stdout)[1])).toBeLessThan(40);
  expect(stdout).toMatch(/p99 [\d.]+ ms/);
}, 400_000);

test('the token server refuses a bad request, and goes on', async () => {
  const script = `${root}/examples/token-server/main.mjs`;
  const server = spawn(process.execPath, [script, '0'], {
    env: { ...process.env, STRIDED_PYTHON: python },
  });
  onTestFinished(() => void server.kill());
  const [address] = /http:[^?]+/.exec(String(await once(server.stdout, 'data')));
  const queries = [
    '',
    '/',
    '?prompt=a&tokens=x',
    '?prompt=a&tokens=513',
    `?prompt=${'a'.repeat(101)}`,
    '?prompt=a&tokens=2',
  ];
  const statuses = [];
  for (const query of queries) statuses.push((await fetch(address + query)).status);
  expect(statuses).toEqual([400, 400, 400, 400, 400, 200]);
}, 400_000);

test('SciPy minimises a JavaScript function, on either thread', async () => {
  const { code, stdout, stderr } = await runExample('minimize', [], root);
  expect(code, stderr).toBe(0);
  expect(stdout.match(/minimum is at 1.000, 1.000, 1.000, 1.000,/g)).toHaveLength(2);
});
