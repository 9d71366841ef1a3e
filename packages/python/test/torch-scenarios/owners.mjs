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

// A refused resize_ still changes the shape, so the tensor then claims more than there is.
py.exec('t = torch.ones(4)');
View.from(py.eval('t')).close();
py.exec('refusable(lambda: t.resize_(1 << 24))');
assert.throws(() => View.from(py.eval('t')), { code: 'ERR_BOUNDS' });
assert.throws(() => py.eval('t').__dlpack__(), { code: 'ERR_BOUNDS' });

// A tensor that cannot be viewed can still be resized.
py.exec('t = torch.ones(4, requires_grad=True)');
assert.throws(() => View.from(py.eval('t')), /detach/);
assert.equal(py.eval('t.untyped_storage().resizable()'), true);

// Closing the view lets go of the storage.
py.exec(
  't = torch.ones(4); gone = torch.multiprocessing.reductions.StorageWeakRef(t.untyped_storage())',
);
const tensor = py.eval('t');
const view = View.from(tensor);
py.release(tensor);
py.exec('del t');
assert.equal(py.eval('gone.expired()'), false);
view.close();
assert.equal(py.eval('gone.expired()'), true);
