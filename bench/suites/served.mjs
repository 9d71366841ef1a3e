/** Tensors from a server on this machine, beside a plain `fetch` of their bytes. */

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { openTensorsAsync, saveSafetensors } from '@strided/files';
import { StridedMemoryView as View } from '@strided/memoryview';
import { filePace, inFolder } from '../files/folder.mjs';
import { awaited } from '../lib/javascript.mjs';
import { race } from '../lib/race.mjs';

const script = (name) => fileURLToPath(new URL(`../files/${name}`, import.meta.url));
const ROW = View.fromTypedArray(new Int32Array(1024).map((_, at) => at));
const SMALL = ROW.broadcastTo([64, 1024]);

/** Serves a model of 300 small tensors and a large one, which ends the file. */
function serving(rows, use) {
  return inFolder(async (pathOf) => {
    const path = pathOf('model.safetensors');
    const small = Array.from({ length: 300 }, (_, index) => [`small.${index}`, SMALL]);
    saveSafetensors(path, new Map([...small, ['large', ROW.broadcastTo([rows, 1024])]]));
    const server = spawn(process.execPath, [script('server.mjs'), path], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    try {
      const [port] = await once(server.stdout, 'data');
      return await use(
        new URL(`http://127.0.0.1:${Number(port)}/model.safetensors`),
        statSync(path).size,
      );
    } finally {
      server.kill();
    }
  });
}

async function getOne(url, name) {
  return (await openTensorsAsync(url)).getAsync(name);
}

function oneTensor() {
  return serving(64, async (url, size) => {
    if (!(await getOne(url, 'small.150')).equals(SMALL)) throw new Error('the tensor is wrong');
    const sent = Number(await (await fetch(new URL('/sent', url))).text());
    const tensor = SMALL.size * SMALL.itemsize;
    const header = size - 301 * tensor;
    return { unaskedBytes: sent - tensor - header };
  });
}

function largeTensor(quick) {
  const rows = quick ? 2 ** 12 : 2 ** 18;
  return serving(rows, async (url, size) => {
    const bytes = rows * 4096;
    const ask = () => fetch(url, { headers: { range: `bytes=${size - bytes}-${size - 1}` } });
    async function intoArray() {
      const array = new Uint8Array(bytes);
      let at = 0;
      for await (const chunk of (await ask()).body) {
        array.set(chunk, at);
        at += chunk.length;
      }
      return array.buffer;
    }
    const isRight = (view) => view.equals(ROW.broadcastTo([rows, 1024]));
    const isRightBuffer = (buffer) =>
      isRight(View.fromTypedArray(buffer, { dtype: 'int32', shape: [rows, 1024] }));
    const entrants = {
      Strided: [
        awaited(
          'getAsync',
          () => getOne(url, 'large'),
          isRight,
          (view) => view.close(),
        ),
      ],
      fetch: [
        awaited('arrayBuffer', async () => (await ask()).arrayBuffer(), isRightBuffer),
        awaited('chunks into one array', intoArray, isRightBuffer),
      ],
    };
    const timings = await race(entrants, { ...filePace(quick, 5), pause: globalThis.gc });
    const { stdout } = await promisify(execFile)(process.execPath, [
      script('extra-memory.mjs'),
      url.href,
    ]);
    return { timings, extraBytes: Number(stdout) };
  });
}

/** The sizes in the names are those of a whole run. */
export function servedJobs({ quick }) {
  return [
    { id: 'served/one', suite: 'served', name: 'one of 301 tensors', run: oneTensor },
    {
      id: 'served/large',
      suite: 'file',
      name: '1 GiB from a server',
      run: () => largeTensor(quick),
    },
  ];
}
