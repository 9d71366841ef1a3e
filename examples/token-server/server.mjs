// An HTTP server that streams a language model's tokens: `GET /?prompt=…&tokens=…`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { startPython } from 'strided';

const MODEL = 'distilbert/distilgpt2';
const MOST_TOKENS = 512;
const LONGEST_PROMPT = 100;

const py = startPython();
py.exec(`
  def load(name):
      import torch, transformers
      transformers.logging.disable_progress_bar()
      # Each client has a thread, so one model call needs no more.
      torch.set_num_threads(1)
      tokenizer = transformers.AutoTokenizer.from_pretrained(name)
      model = transformers.AutoModelForCausalLM.from_pretrained(name).eval()

      @torch.inference_mode()
      def generate(prompt, count, on_end):
          tokens, cache = tokenizer(prompt, return_tensors="pt").input_ids, None
          made, unsent = 0, []
          try:
              while made < count:
                  output = model(tokens, cache=cache, use_cache=True)
                  tokens, cache = output.logits[:, -1:].argmax(-1), output.cache
                  made += 1
                  unsent.append(tokens.item())
                  # One character may take several tokens.
                  text = tokenizer.decode(unsent)
                  if made == count or not text.endswith("\\ufffd"):
                      unsent.clear()
                      yield text
          finally:
              on_end(made)

      return generate
`);

/** Loads the model and listens. `onEnd` hears of each generation that ends, and how far it got. */
export async function startServer(port, onEnd = () => {}) {
  const generate = await py.callAsync(py.eval('load'), [MODEL]);

  const server = createServer(async (request, response) => {
    const query = new URLSearchParams(request.url.replace(/^[^?]*/, ''));
    const [prompt, count] = [query.get('prompt'), Number(query.get('tokens') ?? 40)];
    response.setHeader('Content-Type', 'text/plain; charset=utf-8');
    response.setHeader('X-Content-Type-Options', 'nosniff');
    const isCount = Number.isInteger(count) && count >= 1 && count <= MOST_TOKENS;
    if (!prompt || prompt.length > LONGEST_PROMPT || !isCount) {
      const usage = `Give ?prompt= of 1 to ${LONGEST_PROMPT} characters, and tokens= from 1 to ${MOST_TOKENS}.\n`;
      return response.writeHead(400).end(usage);
    }

    const gone = new AbortController();
    const { signal } = gone;
    response.on('close', () => gone.abort());
    try {
      const tokens = generate(prompt, count, (made) => void onEnd({ prompt, count, made }));
      for await (const text of py.iterate(tokens, { signal })) {
        if (!response.write(text)) await once(response, 'drain', { signal });
      }
      response.end();
    } catch (error) {
      if (!signal.aborted) console.error(error);
      response.destroy();
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}
