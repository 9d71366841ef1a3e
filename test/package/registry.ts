import { once } from 'node:events';
import { createServer } from 'node:http';
import { workspacePackages } from '../../scripts/lib/workspace.mjs';

/** A registry on this machine that records each request, and has the versions that `versionsOf(name)` gives. */
export async function startRegistry(versionsOf) {
  const requests = [];
  const server = createServer((request, response) => {
    const name = decodeURIComponent(request.url.slice(1));
    requests.push({ method: request.method, name });
    const versions =
      request.method === 'GET' && !name.endsWith('.tgz') ? versionsOf(name) : undefined;
    response.writeHead(versions ? 200 : 404, { 'content-type': 'application/json' });
    const dist = { tarball: `http://${request.headers.host}/tarball.tgz` };
    const body = versions && {
      name,
      'dist-tags': { latest: versions.at(-1) },
      versions: Object.fromEntries(versions.map((version) => [version, { name, version, dist }])),
    };
    response.end(JSON.stringify(body ?? { error: 'Not found' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    requests,
    downloads: () => requests.filter(({ name }) => name.endsWith('.tgz')),
    close: () => server.close().closeAllConnections(),
  };
}

/** A registry in which a stranger has every name of ours, at versions that fit our ranges and pins. */
export function startSquattedRegistry() {
  const ours = new Set(workspacePackages().map(({ manifest }) => manifest.version));
  const versions = [...ours].flatMap((version) => [version, version.replace(/\d+$/, '999')]);
  return startRegistry((name) => (name.includes('strided') ? versions : undefined));
}
