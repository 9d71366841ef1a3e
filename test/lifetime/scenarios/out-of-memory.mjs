import assert from 'node:assert/strict';
import { hostMemory } from '@strided/buffer';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { refuses, step } from '../harness.mjs';

await step('an allocation too large for the machine throws, and nothing aborts', async () => {
  for (const size of [2 ** 45, 2 ** 53 - 1]) {
    const vast = View.zeros([1], 'uint8').broadcastTo([size]);
    refuses('ERR_OUT_OF_MEMORY', () => hostMemory.allocate(size));
    refuses('ERR_OUT_OF_MEMORY', () => View.empty([size], 'uint8'));
    refuses('ERR_OUT_OF_MEMORY', () => View.zeros([size], 'uint8'));
    refuses('ERR_OUT_OF_MEMORY', () => vast.copy());
    refuses('ERR_OUT_OF_MEMORY', () => vast.share({ copy: true }));
    refuses('ERR_OUT_OF_MEMORY', () => vast.toArray());
    refuses('ERR_OUT_OF_MEMORY', () => toCapsule(vast, { copy: true }));
    // An ArrayBuffer's own limit, which differs between versions, may come first.
    assert.throws(() => vast.toTypedArray(), { code: /^ERR_(OUT_OF_MEMORY|OVERFLOW)$/ });
    await assert.rejects(vast.copyAsync(), { code: 'ERR_OUT_OF_MEMORY' });
    assert.equal(vast.get(size - 1), 0);
  }
});
