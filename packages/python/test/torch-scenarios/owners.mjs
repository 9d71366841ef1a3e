// Whatever is done to a tensor after it is viewed, by any route, the view keeps the old values.
import assert from 'node:assert/strict';
import { StridedMemoryView as View } from '@strided/memoryview';
import { python } from '../setup.mjs';

const py = python();
py.exec(`
  import contextlib, torch, warnings
  warnings.simplefilter('ignore')
  class Subclass(torch.Tensor):
      def __dlpack__(self, **keywords): return super().__dlpack__(**keywords)
  def linear(dtype):
      model = torch.nn.Linear(1024, 1024, dtype=dtype, device='meta').to_empty(device='cpu')
      model.requires_grad_(False).weight.fill_(3)
      return model
  def refusable(action):
      with contextlib.suppress(RuntimeError): action()
`);

/** Each gives a function, to be called after the change, that gives the view. */
const now = (view) => () => view;
const ROUTES = {
  'the exchange table': () => now(View.from(py.eval('t'))),
  "NumPy's array of it": () =>
    now(
      View.from(py.eval('t.view(torch.int16).numpy()[::1]')).view({
        dtype: py.eval('str(t.dtype)[6:]'),
      }),
    ),
  'no axes': () => now(View.from(py.eval('t.set_(t[-1, -1])'))),
  "a subclass's __dlpack__": () => {
    py.exec('t = t.as_subclass(Subclass)');
    return now(View.from(py.eval('t')));
  },
  'a capsule':
    (capsule = py.eval('t').__dlpack__()) =>
    () =>
      View.from(capsule),
  'a versioned capsule':
    (capsule = py.eval('t').__dlpack__({ maxVersion: [1, 0] })) =>
    () =>
      View.from(capsule),
};

const CHANGES = [
  't.share_memory_()',
  'torch.multiprocessing.reductions.reduce_storage(t.untyped_storage())',
  'model.half()',
  'model.to(torch.float64)',
  'model.to("meta")',
  't.data = torch.zeros(1, dtype=t.dtype)',
  't.set_()',
  't.set_(torch.zeros(2, 2, 2, 2, 2, 2, dtype=t.dtype))',
  'refusable(lambda: t.resize_(2048, 2048))',
  'refusable(lambda: t.untyped_storage().resize_(0))',
  'refusable(lambda: torch.ones(2048, 2048, out=t))',
  'model.load_state_dict({"weight": torch.zeros(t.shape)}, strict=False, assign=True)',
  'refusable(lambda: torch.utils.swap_tensors(t, torch.zeros(1)))',
];

for (const [name, route] of Object.entries(ROUTES)) {
  for (const change of CHANGES) {
    for (const type of ['float32', 'bfloat16']) {
      py.exec(`model = linear(torch.${type}); t = model.weight`);
      const later = route();
      py.exec(`${change}\ndel model, t`);
      const view = later();
      const last = view.ndim === 0 ? view.get() : view.get(1023, 1023);
      assert.equal(last, 3, `${name}, then ${change}`);
      view.close();
    }
  }
}

// A tensor can be resized while it is viewed, and afterwards.
py.exec('t = torch.ones(4)');
const old = View.zeros([4], 'float32').copyFrom(py.eval('t'));
py.exec('t.resize_(100).fill_(2)');
const open = View.from(py.eval('t'));
py.exec('t.resize_(1 << 20).fill_(3)');
assert.deepEqual([old.get(3), open.get(99), View.from(py.eval('t')).get(-1)], [1, 2, 3]);

// The bytes that a storage has left are freed with their last view.
py.exec('t = torch.ones(4)');
const left = View.from(py.eval('t'));
py.exec('keeper = t.untyped_storage()._strided_keeper[0]; t.share_memory_()');
assert.equal(py.eval('keeper() is None'), false);
left.close();
assert.equal(py.eval('keeper() is None'), true);

// Views of empty parts find the one keeper too.
py.exec('t = torch.ones(4)');
View.from(py.eval('t')).close();
py.exec('keeper = t.untyped_storage()._strided_keeper');
View.from(py.eval('t[4:]')).close();
assert.equal(py.eval('keeper is t.untyped_storage()._strided_keeper'), true);

// numpy() still forbids resizing. A refused resize_ changes the shape, so the tensor claims too much.
py.exec('array = t.numpy(); refusable(lambda: t.resize_(1 << 24))');
assert.throws(() => View.from(py.eval('t')), { code: 'ERR_BOUNDS' });
assert.throws(() => py.eval('t').__dlpack__(), { code: 'ERR_BOUNDS' });

// A tensor that cannot be viewed can still be resized.
py.exec('t = torch.ones(4, requires_grad=True)');
assert.throws(() => View.from(py.eval('t')), /detach/);
assert.equal(py.eval('t.untyped_storage().resizable()'), true);

// Closing the view lets go of the bytes, and no sooner.
py.exec(`
  import weakref, numpy as np
  array = np.ones(4)
  t, gone = torch.from_numpy(array), weakref.ref(array)
  del array
`);
const tensor = py.eval('t');
const view = View.from(tensor);
py.release(tensor);
py.exec('del t');
assert.equal(py.eval('gone() is None'), false);
view.close();
assert.equal(py.eval('gone() is None'), true);

// Parts of a viewed tensor share its keeper, and so outlive a change too.
py.exec('t = torch.arange(1 << 20, dtype=torch.int32)');
View.from(py.eval('t')).close();
const part = View.from(py.eval('t[-2:]'));
py.exec('t.share_memory_().zero_(); del t');
assert.deepEqual(part.toArray(), [2 ** 20 - 2, 2 ** 20 - 1]);

// Where a storage cannot hand its bytes over, as in older versions, it is made to keep them.
py.exec('torch.UntypedStorage._swap_data_ptr_ = None; t = torch.ones(4)');
const guarded = View.from(py.eval('t'));
assert.throws(() => py.exec('t.share_memory_()'), /while Node.js views it/);
assert.throws(() => py.exec('t.untyped_storage().resize_(0)'), /not resizable/);
guarded.close();
assert.equal(py.eval('t.share_memory_().is_shared()'), true);
