// Builds and wraps c-addon.c: a DLPack producer and consumer that shares no code with Strided.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { cached } from '../../scripts/lib/cache.mjs';
import { root } from '../../scripts/lib/run.mjs';

const header = join(root, 'packages/dlpack/include/strided_dlpack.h');
const nodeHeaders = join(root, 'node_modules/node-api-headers');

/** The flags that find `strided_dlpack.h` and `node_api.h`, and make every warning an error. */
export const strictFlags = [
  ...['-Wall', '-Wextra', '-Wpedantic', '-Werror', `-I${join(header, '..')}`],
  ...['-isystem', join(nodeHeaders, 'include')],
];

/** The machine that an addon is built for. On Windows the tools are MinGW's, whose names may have a prefix. */
const HERE = { platform: process.platform, checkout: root, prefix: '' };

/** The compiler, and its flags for an addon that takes its functions from the process. */
function linkerFor({ platform, prefix }, folder) {
  if (platform === 'darwin') return [process.env.CC ?? 'cc', '-undefined', 'dynamic_lookup'];
  if (platform !== 'win32') return [process.env.CC ?? 'cc'];
  const [names, library] = [join(nodeHeaders, 'def/node_api.def'), join(folder, 'libnode.a')];
  execFileSync(`${prefix}dlltool`, ['--input-def', names, '--output-lib', library], {
    cwd: folder,
  });
  return [`${prefix}gcc`, '-static', library];
}

/** The path of the addon compiled from a C file of the checkout. Processes may race to build it. */
export function buildAddon(file, extraFlags = [], machine = HERE) {
  const source = join(root, file);
  const flags = ['-std=c99', '-g', '-shared', '-fPIC', '-pthread', ...extraFlags];
  const hash = createHash('sha256').update(flags.join());
  for (const input of [source, header]) hash.update(readFileSync(input));
  const folder = join(machine.checkout, '.cache/c-addon', hash.digest('hex').slice(0, 12));
  const directory = cached(folder, (draft) => {
    const [compiler, ...linking] = linkerFor(machine, draft);
    execFileSync(compiler, [
      ...strictFlags,
      ...flags,
      '-o',
      join(draft, 'addon.node'),
      source,
      ...linking,
    ]);
  });
  return join(directory, 'addon.node');
}

/** The path of the test addon. An `experimental` one runs its finalizers inside the collector. */
export function testAddonPath({ experimental = false, machine = HERE } = {}) {
  // node-api-headers leaves NAPI_EXPERIMENTAL out, so this names the version that it stands for.
  return buildAddon(
    'test/support/c-addon.c',
    experimental ? ['-DNAPI_VERSION=2147483647'] : [],
    machine,
  );
}

const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/**
 * Loads the test addon. Beside the functions below, it has:
 *
 * - `allocate(size, byte)` and `deallocate(address)`, which are `malloc` and `free`;
 * - `externalBuffer(size)`, a `Buffer` over the addon's own memory, as image libraries return;
 * - `take(capsule)`, which gives a tensor for `describe`, and for one of `release`,
 *   `releaseWhileThrowing`, `releaseWhenCollected` (which returns the holder) and `releaseOnThread`;
 * - `produceVersion2()`, a capsule that faults if more than its version and deleter are read;
 * - `isCapsule(value)`, and `otherExternal(isTagged)`, which is no capsule.
 */
export function testAddon(options) {
  const native = createRequire(import.meta.url)(testAddonPath(options));
  return {
    ...native,

    /**
     * A capsule over a fresh block, and the block's address. The block holds `values`, or `size`
     * bytes of 1. `data` points `start` bytes into it. Other options name fields of the structs.
     */
    produce(options) {
      const { values, size = values?.byteLength ?? 0, start = 0, shape = [size] } = options;
      const { dtype = [1, 8, 1], device = [1, 0], ndim = shape?.length, minor = 3 } = options;
      const block = native.allocate(size, 1);
      if (values) native.move(block, bytesOf(values), true);
      const {
        data = block + BigInt(start),
        strides,
        byteOffset,
        flags,
        legacy,
        noDeleter,
      } = options;
      const numbers = [block, size, data, byteOffset, ndim, minor, flags, legacy, noDeleter];
      return { capsule: native.produce(numbers.concat(dtype, device), shape, strides), block };
    },

    /** How many deleters have run, on any thread. */
    deleted: () => native.counts()[1],

    /** How many produced tensors have not had their deleter called. */
    live: () => native.counts().reduce((made, deleted) => made - deleted),

    /** Fills `array` from raw memory, and returns it. */
    read(address, array) {
      native.move(address, bytesOf(array), false);
      return array;
    },

    /** Consumes a capsule, and gives the fields of its struct. */
    inspect(capsule) {
      const tensor = native.take(capsule);
      const fields = native.describe(tensor);
      native.release(tensor);
      return fields;
    },

    /** Calls the deleters once Node has shut down, as a static destructor would. Call it once. */
    releaseAtExit: (tensors) => native.leaveForExit([...tensors, 0n]),

    /** Starts a thread that Node knows nothing of, to call deleters. Returns a blocking `join`. */
    releaseOnThread(tensors) {
      const thread = native.startReleasing([...tensors, 0n]);
      return () => native.join(thread);
    },
  };
}
