/** The proxy that stands for a Python object. */

import type { StreamLike } from '@strided/buffer';
import { regionHook } from '@strided/buffer/internal/api';
import { makeRoom } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import { CLASS_MARK, describe, newClassMark, StridedError } from '@strided/layout/internal';
import { addon, helperCall, slots } from '../addon/addon.js';
import { writtenNow } from '../addon/slots.js';
import { importRegion, type Protocol } from '../arrays/import.js';
import { protocolMember } from '../arrays/protocols.js';
import { callableOf } from '../calls/callbacks.js';
import { Iteration } from '../calls/iteration.js';
import { isCallByPromise, isThenHidden, resolveWith } from '../calls/then.js';
import * as helpers from '../generated/python-helper.js';
import { HANDLE, RESULT } from '../generated/python-slot.js';
import { FUNCTION, METHOD } from '../generated/python-tag.js';
import { Bridge } from '../values/bridge.js';
import { NO_HANDLE, REFERENCE, Reference, referenceOf } from '../values/reference.js';
import type { PyObject, PyValue } from '../values/types.js';
import { jsonOf } from './json.js';

/**
 * The target of every proxy. A bound function can be called and constructed, yet has no property
 * that a proxy must report truthfully. `console.log` looks at it instead of going through the traps.
 */
const target = Object.assign(Object.bind(null), {
  [Symbol.for('nodejs.util.inspect.custom')](this: PyObject): string {
    try {
      return bridge.callHelper(helpers.SHOW, [this]);
    } catch (error) {
      return `<Python object: ${(error as StridedError).code}>`;
    }
  },
});

const MARK = newClassMark('Python object');

/** The function last found under each name. Holding it anew would double a call's cost. */
const functionsByName = new Map<string, WeakRef<Reference>>();
const MOST_NAMES = 1024;

function rememberFunction(name: string, handle: number): Reference {
  const reference = new Reference(handle, 0);
  if (functionsByName.size >= MOST_NAMES) functionsByName.clear();
  functionsByName.set(name, new WeakRef(reference));
  return reference;
}

function dispose(this: PyObject): void {
  referenceOf(this)?.release();
}

function* iterate(this: PyObject): Generator<PyValue> {
  const iterator: PyObject = bridge.callHelper(helpers.ITER, [this]);
  try {
    for (;;) {
      const item: PyValue = bridge.callHelper(helpers.STEP, [iterator]);
      if (item === undefined) return;
      yield item;
    }
  } finally {
    iterator[Symbol.dispose]();
  }
}

function toPrimitive(this: PyObject, hint: string): PyValue {
  const name =
    hint === 'string' ? helpers.STR : hint === 'number' ? helpers.FLOAT : helpers.PRIMITIVE;
  return bridge.callHelper(name, [this]);
}

function iterateAsync(this: PyObject): AsyncIterator<PyValue> {
  return new Iteration(bridge, this);
}

/** The integer that a key spells, as in `proxy[-1]`. */
function indexOf(key: string | symbol): number | bigint | undefined {
  // No letter or underscore comes before the digits, so attributes skip the pattern.
  if (typeof key !== 'string' || key >= ':' || !/^(?:0|-?[1-9]\d*)$/.test(key)) return undefined;
  return key.length < 16 ? Number(key) : BigInt(key);
}

function nameOf(key: string | symbol): string {
  if (typeof key === 'string') return key;
  const message = `a Python attribute's name must be a string, got ${describe(key)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** A reference that is its proxy's handler too, which spares an allocation and a look-up. */
class Traps extends Reference implements ProxyHandler<object> {
  #hook: ((protocol: Protocol, stream?: StreamLike) => Region) | undefined;
  /** Whether this was read as the `then` of another object. */
  #isThen = false;

  get(_target: object, key: string | symbol): PyValue {
    if (typeof key !== 'string') return this.#symbolMember(key);
    if (key === 'then') return this.#then();
    if (key === 'length' || key === 'toJSON') return this.#attributeOrOurs(key);
    const index = indexOf(key);
    if (index !== undefined)
      return bridge.evaluate(helperCall(helpers.GET_INDEX, this.expression, index));
    return protocolMember(bridge, this, key) ?? this.#attribute(key);
  }

  set(_target: object, key: string | symbol, value: unknown, proxy: PyObject): boolean {
    const index = indexOf(key);
    bridge.callHelper(index === undefined ? helpers.SETATTR : helpers.SET_INDEX, [
      proxy,
      index ?? nameOf(key),
      value,
    ]);
    return true;
  }

  has(_target: object, key: string | symbol): boolean {
    if (typeof key !== 'string') return this.#symbolMember(key) !== undefined;
    const index = indexOf(key);
    const name = index === undefined ? helpers.HASATTR : helpers.HAS_INDEX;
    return bridge.evaluate(helperCall(name, this.expression, index ?? key));
  }

  deleteProperty(_target: object, key: string | symbol): boolean {
    const index = indexOf(key);
    const name = index === undefined ? helpers.DELATTR : helpers.DELETE_INDEX;
    bridge.evaluate(helperCall(name, this.expression, index ?? nameOf(key)));
    return true;
  }

  apply(_target: object, receiver: unknown, args: unknown[]): PyValue {
    if (this.#isThen && isCallByPromise(args)) return resolveWith(args[0], receiver);
    // Before the call, so that Python can use the memory of dropped results again.
    makeRoom();
    return bridge.evaluate(bridge.encodeCall(this.expression, args));
  }

  construct(_target: object, args: unknown[]): object {
    const made: unknown = this.apply(target, undefined, args);
    if (referenceOf(made) !== undefined) return made as object;
    const message = `\`new\` cannot give the primitive ${describe(made)}; call the class without it`;
    throw new StridedError('ERR_ARGUMENT', message);
  }

  /** All proxies share one target, so nothing may change it. */
  defineProperty(): boolean {
    return false;
  }

  preventExtensions(): boolean {
    return false;
  }

  setPrototypeOf(): boolean {
    return false;
  }

  ownKeys(): string[] {
    return [];
  }

  #attribute(name: string): PyValue {
    const known = functionsByName.get(name)?.deref();
    const given = writtenNow(this.expression, name);
    slots[HANDLE] = known?.handle ?? NO_HANDLE;
    const result = addon.attribute(given);
    const kind = slots[RESULT];
    const handle = slots[HANDLE];
    if (kind !== METHOD && kind !== FUNCTION) return bridge.outcome(result);
    let found: Reference | string = name;
    if (handle !== NO_HANDLE)
      found = handle === known?.handle ? known : rememberFunction(name, handle);
    const object = kind === METHOD ? this : null;
    return new Proxy(target, new Traps(NO_HANDLE, 0, { object, function: found }));
  }

  #attributeOrOurs(name: 'length' | 'toJSON'): PyValue {
    const own = bridge.evaluate(helperCall(helpers.OWN_ATTRIBUTE, this.expression, name));
    if (own !== undefined) return own;
    return name === 'length'
      ? bridge.evaluate(helperCall(helpers.LENGTH_OF, this.expression))
      : () => jsonOf(bridge, this);
  }

  #then(): PyValue {
    if (isThenHidden) return undefined;
    try {
      const then = this.#attribute('then');
      const traps = referenceOf(then) as Traps | undefined;
      if (traps !== undefined) traps.#isThen = true;
      return then;
    } catch (error) {
      // A `__getattr__` that raises `KeyError` must not reject the promise that merely asked.
      if ((error as StridedError).code === 'ERR_PYTHON') return undefined;
      throw error;
    }
  }

  #symbolMember(key: symbol): unknown {
    if (key === regionHook) {
      // For the first view, room was made along with this proxy.
      if (this.#hook !== undefined) makeRoom();
      // Bound, because finding the reference from the proxy would cost a second trap. V8 would put a
      // function literal here in its old generation, and so keep the object until a full collection.
      this.#hook ??= importRegion.bind(undefined, bridge, this);
      return this.#hook;
    }
    if (key === REFERENCE) return this;
    if (key === CLASS_MARK) return MARK;
    if (key === Symbol.dispose) return dispose;
    if (key === Symbol.iterator) return iterate;
    if (key === Symbol.asyncIterator) {
      return bridge.evaluate(helperCall(helpers.IS_ASYNC_ITERABLE, this.expression))
        ? iterateAsync
        : undefined;
    }
    return key === Symbol.toPrimitive ? toPrimitive : undefined;
  }
}

/** A proxy that takes over a handle, on an object that is known to hold `size` bytes. */
function proxyOf(handle: number, size: number): PyObject {
  makeRoom();
  return new Proxy(target, new Traps(handle, size)) as unknown as PyObject;
}

/** The one bridge, whose objects are these proxies. */
export const bridge: Bridge = /* @__PURE__ */ new Bridge(proxyOf, (callback) =>
  callableOf(bridge, callback),
);
