// Node keeps its signals, and a forked child never calls into Node.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostMemory, MemoryBuffer } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { forThisNode } from '../../../../test/support/extra-node.mjs';
import { again, eachApart, python } from '../setup.mjs';
import { asServer } from '../signals.mjs';

function start() {
  const py = python();
  py.exec(`
    import asyncio, faulthandler, os, signal, sys, time, warnings, numpy as np
    from children import *
    # Newer Pythons warn of every fork in a process that has threads.
    warnings.simplefilter('ignore', DeprecationWarning)
  `);
  return py;
}

const withMethod = (method) => () =>
  asServer(async () => {
    const py = start();
    for (let round = 0; round < 10; round++) assert.equal(py.eval('terminated')(method), -15);
    assert.equal(await py.callAsync(py.eval('terminated'), [method, 1]), -1);
    assert.equal(py.eval('pooled')(method), 3);
    assert.equal(await py.callAsync(py.eval('executed'), [method]), 3);
  });

/** An extension module that takes signals as it loads, and then fails to. */
const GRABBER = `
  #include <signal.h>
  static void ignore(int number) {}
  __attribute__((constructor)) static void grab(void) {
    signal(SIGTERM, ignore), signal(SIGHUP, ignore), signal(SIGCHLD, SIG_IGN);
  }`;

const CASES = {
  fork: withMethod('fork'),
  spawn: withMethod('spawn'),
  forkserver: withMethod('forkserver'),
  subprocess: () => asServer(() => assert.equal(start().eval('killed_subprocess()'), -15)),

  'handlers that Python installs': () =>
    asServer(() =>
      start().exec(`
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGCHLD:
            before = signal.signal(number, print)
            assert signal.getsignal(number) is print
            assert signal.signal(number, before) is print
            signal.signal(number, signal.SIG_IGN)
        faulthandler.register(signal.SIGTERM)
        async def serve():
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, print)
        asyncio.run(serve())
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGPIPE)
      `),
    ),

  'handlers that an extension module installs': () =>
    asServer(() => {
      const folder = mkdtempSync(join(tmpdir(), 'strided-'));
      const flags = ['-shared', '-fPIC', '-x', 'c', '-o', join(folder, 'grabber.so'), '-'];
      execFileSync('cc', flags, { input: GRABBER });
      const py = start();
      py.eval('sys.path.append')(folder);
      assert.throws(() => py.import('grabber'), /PyInit_grabber/);
      rmSync(folder, { recursive: true });
    }),

  "signals that Node does not use are Python's"() {
    start().exec(`
      heard = []
      for number in signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2:
          signal.signal(number, lambda number, _: heard.append(number))
          signal.raise_signal(number)
      assert heard == [signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2]
    `);
  },

  "a forked child has Python's handlers": () =>
    asServer(() => {
      const py = start();
      py.exec('for number in 15, 14: signal.signal(number, lambda number, _: sys.exit(number))');
      for (const number of [15, 14]) {
        assert.equal(py.eval(`forked(lambda: signal.raise_signal(${number}))`), number);
      }
    }),

  'a forked child frees nothing of its parent'() {
    const py = start();
    const block = hostMemory.allocate(8).fill(1);
    let releases = 0;
    const buffers = [
      MemoryBuffer.fromHandle(block.handle, 8, { release: () => releases++ }),
      MemoryBuffer.fromHandle(block.handle, 8, { owner: block }),
      MemoryBuffer.from(new Uint8Array(8).fill(1)),
    ];
    py.exec('held = [np.from_dlpack(each) for each in buffers]; del buffers', { buffers });
    for (const buffer of buffers) buffer.close();
    assert.equal(
      py.eval('forked(lambda: sys.exit(int(sum(held).sum()) + len(held.clear() or [])))'),
      24,
    );
    assert.equal(releases, 0);
    py.eval('held.clear()');
    assert.equal(releases, 1);
  },

  async 'a forked child copies without the threads of its parent'() {
    const py = start();
    const view = View.zeros([2048, 2048], 'int32').fill(3);
    const copying = view.permuted([1, 0]).copyAsync();
    py.exec('copied = lambda: sys.exit(int(np.from_dlpack(flipped)[-1, -1]))', {
      flipped: view.sliced('::-1'),
    });
    assert.equal(py.eval('forked(copied)'), 3);
    await copying;
  },

  async 'a child that would return to JavaScript ends instead'() {
    const py = start();
    const statusOf = py.eval('lambda pid: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])');
    assert.equal(statusOf(py.eval('os.fork()')), 0);
    assert.equal(statusOf(py.eval('os.fork() or sys.exit(5)')), 5);
    assert.equal(statusOf(await py.callAsync(py.eval('os.fork'))), 0);
  },

  async "children print to Node's output"() {
    const { stdout } = await again(import.meta.url, ['greet']);
    assert.equal(stdout, 'from a program\nfrom a child\n');
  },
};

// Their children are new programs, with nothing of Node's in them, as that of `subprocess` is.
const alike = ['spawn', 'forkserver'];
if (process.argv[2] === 'greet') start().eval('greeted()');
else await eachApart(import.meta.url, forThisNode(CASES, alike));
