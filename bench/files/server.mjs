// `node server.mjs FILE` serves that file by ranges, from memory, so that its clients are what is measured.
// It prints its port, and answers /sent with the bytes that it has sent since it was last asked.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

const bytes = readFileSync(process.argv[2]);
let sent = 0;

const server = createServer(({ url, headers }, response) => {
  if (url === '/sent') {
    response.end(String(sent));
    sent = 0;
    return;
  }
  const [first, last] = headers.range.match(/\d+/g).map(Number);
  const body = bytes.subarray(first, last + 1);
  const range = `bytes ${first}-${first + body.length - 1}/${bytes.length}`;
  sent += body.length;
  response
    .writeHead(206, { etag: '"1"', 'content-range': range, 'content-length': body.length })
    .end(body);
});
// A client's check of its result can outlast the usual five seconds.
server.keepAliveTimeout = 0;
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
