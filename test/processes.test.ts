// Shared memory, with real Node and Python processes.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { memoryStats, SharedMemoryResource, StridedMemoryView as View } from 'strided';
import { describe, expect, onTestFinished, test } from 'vitest';
import { python } from './examples/support.js';
import { outputOf, root, withSmallMount } from './support/child.js';
import { linuxTest } from './support/declared.js';
import { expectError } from './support/errors.js';
import { settledStats } from './support/memory.mjs';
import { isLinux } from './support/platform.mjs';

const memoryResource = new SharedMemoryResource();

/** Only Linux lists its segments. */
function exists({ name }) {
  if (isLinux) return existsSync(`/dev/shm/${name}`);
  try {
    SharedMemoryResource.open(name).close();
    return true;
  } catch (error) {
    if (error.code === 'ERR_CLOSED') return false;
    throw error;
  }
}

const shared = (values, dtype) => View.stack(values, { dtype, memoryResource });

const PRELUDE = `
  import { once } from 'node:events';
  import { SharedMemoryResource, StridedMemoryView as View } from 'strided';
  const memoryResource = new SharedMemoryResource();
`;

function start(command, args, stdio) {
  const child = spawn(command, args, { cwd: root, stdio });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

const startNode = (source) =>
  start(
    process.execPath,
    ['--input-type=module', '--eval', PRELUDE + source],
    ['ignore', 'inherit', 'ignore', 'ipc'],
  );

/** A child that has exported [1, 2, 3], and runs `then` when it is told to. */
async function exporter(then = '') {
  const child = startNode(`
    globalThis.view = View.stack([1, 2, 3], { dtype: 'int16', memoryResource });
    process.send(view.ipcDescriptor());
    await once(process, 'message');
    ${then}`);
  const [descriptor] = await once(child, 'message');
  return { child, descriptor };
}

test('a Node child reads and writes a slice in place', async () => {
  using frame = shared(
    [
      [1, 2],
      [3, 4],
    ],
    'bfloat16',
  );
  const child = startNode(`
    const [descriptor] = await once(process, 'message');
    const column = View.fromIpcDescriptor(descriptor);
    process.send(column.toArray());
    column.set([0], 9);
    process.disconnect();`);
  child.send(frame.sliced('::-1', 1).ipcDescriptor());
  expect([(await once(child, 'message'))[0], await once(child, 'exit')]).toEqual([
    [4, 2],
    [0, null],
  ]);
  expect([frame.toArray(), exists(frame.ipcDescriptor())]).toEqual([
    [
      [1, 2],
      [3, 9],
    ],
    true,
  ]);
});

describe.each([
  ['closes it', 'view.close(); process.disconnect()'],
  ['ends', 'process.disconnect()'],
  ['calls process.exit()', 'process.exit(3)'],
  ['throws', 'throw new Error()'],
])('when the exporter %s', (_, then) => {
  test('its name is gone, and what is open stays', async () => {
    const { child, descriptor } = await exporter(then);
    using view = View.fromIpcDescriptor(descriptor);
    child.send('go');
    await once(child, 'exit');
    expect([exists(descriptor), view.toArray()]).toEqual([false, [1, 2, 3]]);
    expectError(() => View.fromIpcDescriptor(descriptor), 'ERR_CLOSED', descriptor.name);
  });
});

test("a killed exporter's segment is stale, and the next allocation removes it but no live one", async () => {
  const [first, second, alive] = [
    await exporter(),
    await exporter(),
    await exporter('process.disconnect()'),
  ];
  using view = View.fromIpcDescriptor(first.descriptor);
  for (const { child } of [first, second]) {
    child.kill('SIGKILL');
    await once(child, 'exit');
  }
  expectError(() => View.fromIpcDescriptor(first.descriptor), 'ERR_CLOSED');
  await once(startNode('memoryResource.allocate(1); process.disconnect()'), 'exit');
  expect([first, second, alive].map(({ descriptor }) => exists(descriptor))).toEqual([
    false,
    false,
    true,
  ]);
  expect(view.toArray()).toEqual([1, 2, 3]);
  alive.child.send('go');
  await once(alive.child, 'exit');
});

test('a descriptor opens any number of times, until the last owner is closed', () => {
  const before = settledStats();
  const view = shared([1, 2], 'int32');
  const descriptor = JSON.parse(JSON.stringify(view.ipcDescriptor()));
  const [retained, opened] = [view.retain(), View.fromIpcDescriptor(descriptor)];
  view.close();
  View.fromIpcDescriptor(opened.sliced('1:').ipcDescriptor()).fill(7).close();
  expect(retained.toArray()).toEqual([1, 7]);
  if (isLinux) expect(statSync(`/dev/shm/${descriptor.name}`).mode & 0o777).toBe(0o600);
  retained.close();
  expectError(() => View.fromIpcDescriptor(descriptor), 'ERR_CLOSED');
  opened.close();
  expect([exists(descriptor), memoryStats()]).toEqual([false, before]);
});

test('records, empty arrays and the read-only flag cross too', () => {
  using records = View.zeros(
    [2],
    [
      ['a', 'int8'],
      ['b', '>f4'],
    ],
    { memoryResource },
  );
  using empty = View.empty([0, 3], 'int8', { memoryResource });
  for (const view of [records, empty, records.broadcastTo([3, 2])]) {
    using opened = View.fromIpcDescriptor(JSON.parse(JSON.stringify(view.ipcDescriptor())));
    expect([opened.equals(view), opened.readonly]).toEqual([true, view.readonly]);
  }
});

test.each([
  [{ shape: [5] }, 'ERR_BOUNDS'],
  [{ byteOffset: 4 }, 'ERR_BOUNDS'],
  [{ byteOffset: -4 }, 'ERR_BOUNDS'],
  [{ stridesInBytes: [-4] }, 'ERR_BOUNDS'],
  [{ stridesInBytes: [2 ** 40] }, 'ERR_BOUNDS'],
  [{ typestr: '<f8', dtype: undefined }, 'ERR_BOUNDS'],
  [{ typestr: '<f4' }, 'ERR_PROTOCOL'],
  [{ typestr: '|O', dtype: undefined }, 'ERR_DTYPE'],
  [{ shape: [1.5] }, 'ERR_ARGUMENT'],
  [{ shape: undefined }, 'ERR_PROTOCOL'],
  [{ version: 2 }, 'ERR_PROTOCOL'],
  [{ name: '../../etc/hostname' }, 'ERR_ARGUMENT'],
  [{ name: 'a\0' }, 'ERR_ARGUMENT'],
  [{ name: '..' }, 'ERR_ARGUMENT'],
  [{ name: 7 }, 'ERR_ARGUMENT'],
  [{ name: 'strided-no-such-segment' }, 'ERR_CLOSED'],
])('a descriptor forged with %j is refused', (change, code) => {
  using view = shared([1, 2, 3, 4], 'int32');
  const before = settledStats();
  expectError(() => View.fromIpcDescriptor({ ...view.ipcDescriptor(), ...change }), code);
  expect(memoryStats()).toEqual(before);
});

test('private memory has no descriptor', () => {
  for (const view of [
    View.zeros([1], 'int8'),
    View.from(new Uint8Array(new SharedArrayBuffer(1))),
  ]) {
    expectError(() => view.ipcDescriptor(), 'ERR_ARGUMENT', /SharedMemoryResource/);
  }
});

test("Python's shared_memory opens ours by its descriptor", async () => {
  using frame = shared(
    [
      [1, 2, 3],
      [4, 5, 6],
    ],
    'float32',
  );
  const source = `
import json, sys, numpy as np
from multiprocessing import resource_tracker, shared_memory
d = json.loads(sys.argv[1])
segment = shared_memory.SharedMemory(d["name"])
if sys.platform != "win32": resource_tracker.unregister(segment._name, "shared_memory")
array = np.ndarray(d["shape"], d["typestr"], segment.buf, d["byteOffset"], d["stridesInBytes"])
print(array.tolist())
array *= 10`;
  const descriptor = frame.sliced(':, ::-2').ipcDescriptor();
  expect(await outputOf(python, ['-c', source, JSON.stringify(descriptor)])).toBe(
    '[[3.0, 1.0], [6.0, 4.0]]\n',
  );
  expect([frame.toArray(), exists(descriptor)]).toEqual([
    [
      [10, 2, 30],
      [40, 5, 60],
    ],
    true,
  ]);
});

test("we open Python's, and leave its name to it", async () => {
  const source = `
from multiprocessing import shared_memory
segment = shared_memory.SharedMemory(create=True, size=4)
segment.buf[:4] = bytes([1, 2, 3, 4])
print(segment.name, flush=True)
input()
print(list(segment.buf[:4]))
segment.close()
segment.unlink()`;
  const child = start(python, ['-c', source], ['pipe', 'pipe', 'inherit']);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const name = (await lines.next()).value;
  using buffer = SharedMemoryResource.open(name);
  const descriptor = {
    version: 1,
    name: `/${name}`,
    shape: [2],
    typestr: '|u1',
    stridesInBytes: [2],
    byteOffset: 1,
  };
  View.fromIpcDescriptor(descriptor).fill(9).close();
  child.stdin.end('\n');
  expect([(await lines.next()).value, await once(child, 'exit')]).toEqual([
    '[1, 9, 3, 9]',
    [0, null],
  ]);
  // Outside Linux a segment is made of whole pages.
  expect(
    View.fromBuffer(buffer)
      .toArray()
      .slice(0, isLinux ? undefined : 4),
  ).toEqual([1, 9, 3, 9]);
});

linuxTest('a full mount is ERR_OUT_OF_MEMORY at allocation, and leaves nothing', async () => {
  const source = `${PRELUDE}
    import { readdirSync, truncateSync, writeFileSync } from 'node:fs';
    const attempt = (action) => { try { action(); return 'ok'; } catch (error) { return error.code; } };
    const allocate = () => View.empty([700_000], 'uint8', { memoryResource }).fill(1);
    const first = allocate();
    console.log(attempt(allocate), readdirSync('/dev/shm').length);
    writeFileSync('/dev/shm/sparse', '');
    truncateSync('/dev/shm/sparse', 700_000);
    console.log(attempt(() => SharedMemoryResource.open('sparse')));
    first.close();
    console.log(attempt(allocate), attempt(() => memoryResource.allocate(2 ** 50)));`;
  expect(await withSmallMount('/dev/shm', source)).toBe(
    'ERR_OUT_OF_MEMORY 1\nERR_OUT_OF_MEMORY\nok ERR_OUT_OF_MEMORY\n',
  );
});

linuxTest('an allocation that fails frees what was dropped, and tries again', async () => {
  const source = `${PRELUDE}
    const allocate = () => View.empty([700_000], 'uint8', { memoryResource }).fill(1).get(-1);
    console.log(allocate() + allocate() + allocate());`;
  expect(await withSmallMount('/dev/shm', source)).toBe('3\n');
});
