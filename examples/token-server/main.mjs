// Streams distilgpt2's tokens over HTTP. The first run downloads the model.
//   node examples/token-server/main.mjs [port]    serves; try curl -N 'localhost:8000/?prompt=Once'
//   node examples/token-server/main.mjs --bench   runs four clients, and measures the event loop
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from './server.mjs';

/** Reads a reply, or hangs up after so many pieces of it. */
async function ask(port, prompt, tokens, hangUpAfter = Infinity) {
  const path = `/?${new URLSearchParams({ prompt, tokens })}`;
  const [response] = await once(get({ host: '127.0.0.1', port, path, agent: false }), 'response');
  const reply = { prompt, text: '', times: [] };
  for await (const piece of response.setEncoding('utf8')) {
    reply.text += piece;
    if (reply.times.push(performance.now()) === hangUpAfter) break;
  }
  return reply;
}

async function bench() {
  const ended = [];
  const server = await startServer(0, (end) => ended.push(end));
  const { port } = server.address();
  const prompts = ['The capital of France is', 'My favourite food is', 'In the year 2050,'];
  const alone = await ask(port, prompts[0], 40);

  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const started = performance.now();
  const [, ...replies] = await Promise.all([
    ask(port, 'This client hangs up', 500, 3),
    ...prompts.map((prompt) => ask(port, prompt, 40)),
  ]);
  const seconds = (performance.now() - started) / 1000;
  delays.disable();
  while (ended.length < 5) await sleep(10);
  server.close();

  assert.equal(replies[0].text, alone.text);
  const lastToStart = Math.max(...replies.map(({ times }) => times[0]));
  assert.ok(replies.every(({ times }) => times.at(-1) > lastToStart));
  for (const { prompt, text } of replies) console.log(JSON.stringify(prompt + text));
  const { made, count } = ended.find(({ count }) => count === 500);
  console.log(`3 clients streamed at once, at ${(120 / seconds).toFixed(0)} tokens a second`);
  console.log(`A fourth hung up, and its generation stopped after ${made} of ${count} tokens`);
  const ms = (nanoseconds) => `${(nanoseconds / 1e6).toFixed(1)} ms`;
  console.log(`Event loop delay: p99 ${ms(delays.percentile(99))}, longest ${ms(delays.max)}`);
}

const [argument = '8000'] = process.argv.slice(2);
if (argument === '--bench') {
  await bench();
} else if (/^\d+$/.test(argument) && argument < 65536) {
  const report = ({ made, count }) => console.log(`Generated ${made} of ${count} tokens`);
  const server = await startServer(Number(argument), report);
  console.log(`Listening on http://127.0.0.1:${server.address().port}/?prompt=Once`);
} else {
  console.error('usage: node examples/token-server/main.mjs [port | --bench]');
  process.exitCode = 1;
}
