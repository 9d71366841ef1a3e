// Ends, in the way that the argument names, with every kind of holder alive.
import { MemoryBuffer } from '@strided/buffer';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { testAddon } from '../../support/c-addon.mjs';
import { inWorker, MiB } from '../harness.mjs';

const ending = process.argv[2] ?? 'natural';
const c = testAddon();
const address = c.allocate(64, 1);
const views = () => [
  View.zeros([MiB], 'uint8'),
  View.from(new Uint8Array(MiB)),
  View.from(c.externalBuffer(MiB)),
  View.from(c.produce({ size: MiB }).capsule),
  View.from(MemoryBuffer.fromHandle(address, 64, { release() {} })),
  View.from(MemoryBuffer.fromHandle(address, 64, { owner: {} })),
];

const { worker, message } = inWorker(
  ({ View, post, data }) => {
    const held = data.map((token) => View.fromShared(token));
    const again = () => Promise.all(held.map((view) => view.copyAsync())).then(again);
    again();
    post();
  },
  views().map((view) => view.share({ copy: false })),
);
await message;
worker.unref();

globalThis.kept = views().flatMap((view) => [
  ...[
    view,
    view.toTypedArray(),
    view.share({ copy: false }),
    toCapsule(view),
    View.fromDLPack(view),
  ],
  c.releaseWhenCollected(c.take(toCapsule(view))),
]);
const large = View.from(new Uint8Array(32 * MiB)).sliced('::-1');
globalThis.kept.push(c.produce({ size: 8 }), large.copyAsync(), large.copyAsync());
const tensors = Array.from({ length: 20_000 }, () => c.take(toCapsule(new Uint8Array(1))));
// Once Node has shut down, these are the last owners of their bytes.
c.releaseAtExit(Array.from({ length: 100 }, () => c.take(toCapsule(new Uint8Array(1024)))));

process.on('exit', () => {
  c.releaseOnThread(tensors);
  console.log(`ended: ${ending}, ${globalThis.kept[0].copy().size}`);
});
if (ending === 'exit') process.exit(0);
if (ending === 'exit in borrow') globalThis.kept[0].borrow(() => process.exit(0));
if (ending === 'exit in release') {
  MemoryBuffer.fromHandle(address, 64, { release: () => process.exit(0) }).close();
}
