import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newDirectory, py, value } from '../../packages/files/test/support.js';
import { venvPython } from '../../packages/python/test/setup.mjs';
import { outputOf, root } from '../support/child.js';

test('distilgpt2 goes from a checkpoint to bfloat16 shards with no Python, and generates as before', async () => {
  const [from, to] = [newDirectory(), join(newDirectory(), 'converted')];
  py.exec(
    `
    import torch, transformers as t
    name = 'distilbert/distilgpt2'
    model = t.AutoModelForCausalLM.from_pretrained(name)
    torch.save(model.state_dict(), f'{folder}/pytorch_model.bin')
    model.config.save_pretrained(folder)
    t.AutoTokenizer.from_pretrained(name).save_pretrained(folder)

    def generated(model, folder):
        tokenizer = t.AutoTokenizer.from_pretrained(folder)
        prompt = tokenizer('My favourite food is', return_tensors='pt')
        return tokenizer.decode(model.generate(**prompt, max_new_tokens=12, do_sample=False)[0])`,
    { folder: from },
  );
  // Python only provides the terminal here. The command is given no way to find one.
  const onTerminal =
    'import os, pty, sys; os.environ.clear(); sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const command = [
    process.execPath,
    join(root, 'lib/cli.js'),
    'convert',
    from,
    to,
    '--dtype',
    'bfloat16',
    '--max-shard-size',
    '100MB',
  ];
  const shown = await outputOf(venvPython, ['-c', onTerminal, ...command], { cwd: from });
  expect(shown).toMatch(/\[=*-+\] \d\d?% .* of 229\.9 MiB.*\[=+\] 100% .*Wrote 77 tensors/s);
  expect(readdirSync(to).filter((name) => name.endsWith('.safetensors'))).toHaveLength(3);

  py.exec(
    `
    model = model.bfloat16()
    ours, report = t.AutoModelForCausalLM.from_pretrained(folder, dtype='bfloat16', output_loading_info=True)
    differing = [key for key, tensor in model.state_dict().items() if not torch.equal(tensor, ours.state_dict()[key])]`,
    { folder: to },
  );
  const [text, expected] = value('[generated(ours, folder), generated(model, name)]', {
    folder: to,
  });
  expect([
    text,
    text.length > 40,
    value('[differing, [*report["missing_keys"], *report["unexpected_keys"]]]'),
  ]).toEqual([expected, true, [[], []]]);
}, 400_000);
