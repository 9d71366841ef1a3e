// A DataLoader forks workers, and installs a handler for SIGCHLD.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { python } from '../setup.mjs';
import { asServer } from '../signals.mjs';

await asServer(async () => {
  const py = python();
  py.exec(`
    import torch, warnings
    from torch.utils.data import DataLoader
    warnings.simplefilter('ignore')
    def total(view, method):
        loader = DataLoader(torch.from_dlpack(view), 4, num_workers=2, multiprocessing_context=method)
        return sum(batch.sum().item() for batch in loader)
  `);
  const view = View.zeros([16, 8], 'int32').fill(1);
  assert.equal(py.eval('total')(view, 'fork'), 128);
  assert.equal(await py.callAsync(py.eval('total'), [view, 'fork']), 128);
  assert.equal(py.eval('total')(view, 'spawn'), 128);
});
