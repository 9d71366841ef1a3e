/** The proxy that stands for a Python object. */

import type { StreamLike } from '@strided/buffer';
import { regionHook } from '@strided/buffer/internal/api';
import { makeRoom } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import {
  CLASS_MARK,
  DESCRIPTION,
  describe,
  newClassMark,
  StridedError,
} from '@strided/layout/internal';
import { addon, type Encoded, helperCall, slots } from '../addon/addon.js';
import { writtenNow } from '../addon/slots.js';
import { importRegion, type Protocol } from '../arrays/import.js';
import { isProtocol, protocolMember } from '../arrays/protocols.js';
import { callableOf } from '../calls/callbacks.js';
import { Iteration } from '../calls/iteration.js';
import { runAwaitable } from '../calls/promises.js';
import { isCallByPromise, isThenHidden, resolveWith } from '../calls/then.js';
import * as helpers from '../generated/python-helper.js';
import { HANDLE, RESULT } from '../generated/python-slot.js';
import { FUNCTION, METHOD } from '../generated/python-tag.js';
import { Bridge } from '../values/bridge.js';
import { NO_HANDLE, REFERENCE, Reference, referenceOf } from '../values/reference.js';
import type { PyObject, PyValue } from '../values/types.js';
import { jsonOf } from './json.js';
import { isProbe, keyOf } from './keys.js';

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

/** The keys lately read that mean nothing but an attribute. Looking here is quicker than sorting them. */
const plainNames = new Set<string>();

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
  const number =
    hint === 'string'
      ? helpers.AS_TEXT
      : hint === 'number'
        ? helpers.AS_NUMBER
        : helpers.AS_OPERAND;
  return bridge.callHelper(number, [this]);
}

function iterateAsync(this: PyObject): AsyncIterator<PyValue> {
  return new Iteration(bridge, this);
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

  constructor(handle: number, weight: number, method?: Reference['method']) {
    super(handle, weight, method);
    // V8 looks a trap up at every use, with no cache, and finds an own property soonest.
    this.get = new.target.prototype.get;
    this.apply = new.target.prototype.apply;
  }

  get(_target: object, key: string | symbol): PyValue {
    if (typeof key !== 'string') return this.#symbolMember(key);
    if (plainNames.has(key)) return this.#attribute(key);
    if (key === 'then') return this.#then();
    if (key === 'length') return this.#ask(helpers.LENGTH_OF);
    if (key === 'toJSON') return this.#toJson();
    if (isProtocol(key)) return protocolMember(bridge, this, key) ?? this.#attribute(key);
    const other = keyOf(key);
    if (other === undefined) {
      if (plainNames.size >= MOST_NAMES) plainNames.clear();
      plainNames.add(key);
      return this.#attribute(key);
    }
    if (isProbe(key)) return this.#ask(helpers.OWN_ITEM, key);
    return this.#ask(other.helpers.get, other.key, ...other.index);
  }

  set(_target: object, key: string | symbol, value: unknown): boolean {
    const other = keyOf(nameOf(key));
    const { expression } = this;
    const operands = [
      other?.key ?? (key as string),
      bridge.encodeValue(value),
      ...(other?.index ?? []),
    ];
    bridge.evaluate(helperCall(other?.helpers.set ?? helpers.SET_NAME, expression, ...operands));
    return true;
  }

  has(_target: object, key: string | symbol): boolean {
    if (typeof key !== 'string') return this.#symbolMember(key) !== undefined;
    const other = keyOf(key);
    return this.#ask(other?.helpers.has ?? helpers.HAS_NAME, other?.key ?? key);
  }

  deleteProperty(_target: object, key: string | symbol): boolean {
    const other = keyOf(nameOf(key));
    if (other === undefined) this.#ask(helpers.DELETE_NAME, key as string);
    else this.#ask(other.helpers.delete, other.key, ...other.index);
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

  /** A mapping's keys are its proxy's own, so that it can be spread. */
  ownKeys(): string[] {
    return [...new Set<string>(bridge.evaluateDeep(helperCall(helpers.OWN_KEYS, this.expression)))];
  }

  getOwnPropertyDescriptor(_target: object, key: string | symbol): PropertyDescriptor | undefined {
    const isItem = (as: Encoded): boolean => this.#ask(helpers.HAS_ITEM, as);
    return typeof key === 'string' && (isItem(key) || isItem(keyOf(key)?.key ?? key))
      ? { get: () => this.get(target, key), enumerable: true, configurable: true }
      : Reflect.getOwnPropertyDescriptor(target, key);
  }

  /** Calls a helper on the object and these operands. */
  #ask(number: number, ...operands: Encoded[]): PyValue {
    return bridge.evaluate(helperCall(number, this.expression, ...operands));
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

  #toJson(): unknown {
    const own: unknown = this.#ask(helpers.OWN_ATTRIBUTE, 'toJSON');
    return typeof own === 'function' ? own : () => jsonOf(bridge, this.expression);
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

  #description(): string {
    const isReleased = this.handle === NO_HANDLE && this.method === null;
    return isReleased ? 'a released Python object' : `a Python ${this.#ask(helpers.TYPE_NAME)}`;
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
    if (key === DESCRIPTION) return this.#description();
    if (key === Symbol.dispose) return dispose;
    if (key === Symbol.iterator) return iterate;
    if (key === Symbol.asyncIterator) {
      return this.#ask(helpers.IS_ASYNC_ITERABLE) ? iterateAsync : undefined;
    }
    return key === Symbol.toPrimitive ? toPrimitive : undefined;
  }
}

/** A coroutine's proxy has a promise's methods. The first call of one starts the coroutine. */
class CoroutineTraps extends Traps {
  #outcome: Promise<PyValue> | undefined;

  override get isCoroutine(): boolean {
    return true;
  }

  override get(target: object, key: string | symbol): PyValue {
    if (key !== 'then' && key !== 'catch' && key !== 'finally') return super.get(target, key);
    return (...handlers: unknown[]) => {
      this.#outcome ??= runAwaitable(bridge, this);
      return Reflect.apply(this.#outcome[key], this.#outcome, handlers);
    };
  }
}

function proxyOf(handle: number, size: number, isCoroutine = false): PyObject {
  makeRoom();
  const traps = isCoroutine ? new CoroutineTraps(handle, size) : new Traps(handle, size);
  return new Proxy(target, traps) as unknown as PyObject;
}

/** The one bridge, whose objects are these proxies. */
export const bridge: Bridge = /* @__PURE__ */ new Bridge(proxyOf, (callback) =>
  callableOf(bridge, callback),
);
