// Freed large blocks are kept within their limit, never come back as zeros, and soon go to the system.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { StridedMemoryView } from 'strided';

const MIB = 2 ** 20;
const used = (mebibytes) => StridedMemoryView.empty([mebibytes * MIB], 'uint8').fill(7);

used(1).close();
const before = process.memoryUsage.rss();
const held = () => (process.memoryUsage.rss() - before) / MIB;

const first = used(48);
first.close();
const zeros = StridedMemoryView.zeros([48 * MIB], 'uint8');
assert.deepEqual([zeros.get(0), zeros.get(-1)], [0, 0]);
const larger = used(49);
const [one, other] = [used(48), used(48)];
assert.equal(new Set([zeros, larger, one, other].map(({ ptr }) => ptr)).size, 4);

for (const view of [zeros, larger, one, other, used(200)]) view.close();
assert.ok(held() < 128 + 16, `${held()} MiB are held just after closing`);
for (let waits = 0; held() > 16; waits++) {
  assert.ok(waits < 300, `${held()} MiB never went back to the system`);
  await sleep(100);
}
console.log('cached blocks are bounded, and expire');
