/** The proxy that stands for a Python object. */

import type { StreamLike, Tensor } from '@strided/buffer';
import { importHook, tensorOf } from '@strided/buffer/internal/api';
import { CLASS_MARK, describe, newClassMark, StridedError } from '@strided/layout/internal';
import { addon, type Encoded, helperCall } from './addon.js';
import { callHelper, decode } from './decode.js';
import { encodeCall } from './encode.js';
import { ATTRIBUTE } from './generated/python-tag.js';
import { importRegion, type Protocol } from './import.js';
import { protocolMember } from './protocols.js';
import { NO_HANDLE, REFERENCE, Reference, referenceOf } from './reference.js';
import type { PyObject, PyValue } from './types.js';

/**
 * The target of every proxy. A bound function can be called and constructed, yet has no property
 * that a proxy must report truthfully. `console.log` looks at it instead of going through the traps.
 */
const target = Object.assign(Object.bind(null), {
  [Symbol.for('nodejs.util.inspect.custom')](this: PyObject): string {
    try {
      return callHelper('repr', [this]);
    } catch (error) {
      return `<Python object: ${(error as StridedError).code}>`;
    }
  },
});

const MARK = newClassMark('Python object');

function dispose(this: PyObject): void {
  referenceOf(this)?.release();
}

function* iterate(this: PyObject): Generator<PyValue> {
  const iterator: PyObject = callHelper('iter', [this]);
  try {
    for (;;) {
      const item: PyValue = callHelper('step', [iterator]);
      if (item === undefined) return;
      yield item;
    }
  } finally {
    iterator[Symbol.dispose]();
  }
}

function toPrimitive(this: PyObject, hint: string): PyValue {
  const name = hint === 'string' ? 'str' : hint === 'number' ? 'float' : 'primitive';
  return callHelper(name, [this]);
}

function nameOf(key: string | symbol): string {
  if (typeof key === 'string') return key;
  const message = `a Python attribute's name must be a string, got ${describe(key)}`;
  throw new StridedError('ERR_ARGUMENT', message);
}

/** A reference that is its proxy's handler too, which spares an allocation and a look-up. */
class Traps extends Reference implements ProxyHandler<object> {
  #hook: ((protocol: Protocol, stream?: StreamLike) => Tensor) | undefined;

  get(_target: object, key: string | symbol): PyValue {
    if (typeof key !== 'string') return this.#symbolMember(key);
    return protocolMember(this, key) ?? this.#attribute(key);
  }

  set(_target: object, key: string | symbol, value: unknown, proxy: PyObject): boolean {
    callHelper('setattr', [proxy, nameOf(key), value]);
    return true;
  }

  has(_target: object, key: string | symbol): boolean {
    if (typeof key !== 'string') return this.#symbolMember(key) !== undefined;
    return this.#evaluate(helperCall('hasattr', this.expression, key));
  }

  deleteProperty(_target: object, key: string | symbol): boolean {
    this.#evaluate(helperCall('delattr', this.expression, nameOf(key)));
    return true;
  }

  apply(_target: object, _this: unknown, args: unknown[]): PyValue {
    return this.#evaluate(encodeCall(this.expression, args));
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

  #evaluate(expression: Encoded): PyValue {
    return decode(addon.evaluate(expression, false));
  }

  #attribute(name: string): PyValue {
    const result = addon.attribute(this.expression, name);
    if (!Array.isArray(result) || result[0] !== ATTRIBUTE) return decode(result);
    return new Proxy(target, new Traps(NO_HANDLE, { owner: this, name }));
  }

  #symbolMember(key: symbol): unknown {
    if (key === importHook) {
      // Bound, because finding the reference from the proxy would cost a second trap.
      this.#hook ??= (protocol, stream) => tensorOf(importRegion(this, protocol, stream));
      return this.#hook;
    }
    if (key === REFERENCE) return this;
    if (key === CLASS_MARK) return MARK;
    if (key === Symbol.dispose) return dispose;
    if (key === Symbol.iterator) return iterate;
    return key === Symbol.toPrimitive ? toPrimitive : undefined;
  }
}

/** A proxy that takes over a handle. */
export function proxyOf(handle: number): PyObject {
  return new Proxy(target, new Traps(handle)) as unknown as PyObject;
}
