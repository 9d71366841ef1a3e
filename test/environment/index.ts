// A package index on this machine, with a few tiny wheels.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { zipSync } from 'fflate';

/** Each wheel's name and version, and what it requires. */
const RELEASES = [
  ['apple', '1.0', []],
  ['apple', '2.0', []],
  ['pear', '1.0', ['apple<2']],
  ['plum', '1.0', []],
] as const;

function wheelOf(name: string, version: string, needs: readonly string[]) {
  const requires = needs.map((each) => `Requires-Dist: ${each}\n`).join('');
  const info = `${name}-${version}.dist-info`;
  const files = {
    [`${name}.py`]: `VERSION = "${version}"`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${requires}`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  };
  files[`${info}/RECORD`] = [...Object.keys(files), `${info}/RECORD`]
    .map((path) => `${path},,\n`)
    .join('');
  const members = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]);
  return [`${name}-${version}-py3-none-any.whl`, zipSync(Object.fromEntries(members))] as const;
}

/** `files` can be changed while it runs. A request for `/simple/stalls/` is never answered. */
export async function startIndex() {
  const files = new Map<string, Uint8Array>(RELEASES.map((release) => wheelOf(...release)));
  const stalls = new EventTarget();
  const logins = new Set();
  const server = createServer(({ url, headers }, response) => {
    logins.add(headers.authorization);
    const [, folder, name] = url.split('/');
    if (name === 'stalls') return stalls.dispatchEvent(new Event('request'));
    if (folder === 'files' && files.has(name)) return response.end(files.get(name));
    const links = [...files.keys()]
      .filter((file) => file.startsWith(`${name}-`))
      .map((file) => `<a href="../../files/${file}">${file}</a>`);
    response.writeHead(links.length > 0 ? 200 : 404, { 'content-type': 'text/html' });
    response.end(links.join('\n'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/simple`;
  return { url, files, stalls, logins, close: () => server.close().closeAllConnections() };
}
