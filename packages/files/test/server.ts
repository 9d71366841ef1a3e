// Node's own server, on this machine, for the faults that a real one is hard to talk into.
import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll } from 'vitest';

/** What a correct server would answer: a status, headers, and a range of the file at `path`. */
function replyTo(folder, { url, headers: asked }) {
  const path = join(folder, decodeURIComponent(new URL(url, 'http://localhost').pathname));
  if (!existsSync(path)) return { status: 404, headers: {} };
  const { size, ino, mtimeMs } = statSync(path);
  const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(asked.range ?? '') ?? [];
  const [start, end] = first ? [Number(first), Math.min(Number(last) + 1, size)] : [0, size];
  if (first && start >= size) return { status: 416, headers: {} };
  const headers = { etag: `"${ino}-${mtimeMs}"`, 'content-length': end - start };
  if (first) headers['content-range'] = `bytes ${start}-${end - 1}/${size}`;
  return { status: first ? 206 : 200, headers, path, start, end };
}

/**
 * Gives a function that serves a folder until the file's tests end. Its `meddle(reply, request, response)`
 * may change the reply, or answer by itself and return true. A reply may have a `body`, and a `stop` that
 * is called in place of ending it.
 */
export function servers() {
  const all = [];
  afterAll(() => {
    for (const server of all) server.close().closeAllConnections();
  });
  return async (folder, meddle = () => {}) => {
    const requests = [];
    let [sent, open] = [0, 0];
    const server = createServer(async (request, response) => {
      requests.push(request);
      open++;
      response.on('close', () => open--);
      const reply = replyTo(folder, request);
      if ((await meddle(reply, request, response)) === true) return;
      const { status, headers, path, start, end, body, stop } = reply;
      response.writeHead(status, headers);
      if (body || !path || start >= end || request.method === 'HEAD') return response.end(body);
      sent += end - start;
      const stream = createReadStream(path, { start, end: end - 1 });
      if (stop) stream.on('end', () => response.write('', stop)).pipe(response, { end: false });
      else pipeline(stream, response, () => {});
    });
    // A connection that timed out would cost an attempt that no test counts on.
    server.keepAliveTimeout = 0;
    all.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${server.address().port}`;
    const url = (name) => new URL(name, origin);
    return { origin, url, requests, sent: () => sent, open: () => open };
  };
}
