import { heapRoom } from '@strided/buffer/internal/memory';
import { addon, type Encoded, helper, slots } from '../addon/addon.js';
import { writtenNow } from '../addon/slots.js';
import { HANDLE, NUMBER, RESULT, SIZE } from '../generated/python-slot.js';
import { OBJECT } from '../generated/python-tag.js';
import { decode, errorOf, type ProxyOf } from './decode.js';
import { type CallableOf, CROSSING_WEIGHT, encodeCall, encodeValue } from './encode.js';
import type { PyValue } from './types.js';

/**
 * Converts values both ways, and makes synchronous calls. Proxies and callbacks convert values in
 * turn, so they are built on this, and it is told how to make them.
 */
export class Bridge {
  readonly #proxyOf: ProxyOf;
  readonly #callableOf: CallableOf;

  constructor(proxyOf: ProxyOf, callableOf: CallableOf) {
    this.#proxyOf = proxyOf;
    this.#callableOf = callableOf;
  }

  /** The expression that calls `callee`. Its tensors are held until it is evaluated. */
  encodeCall(callee: Encoded, args: readonly unknown[]): Encoded {
    return encodeCall(callee, args, this.#callableOf);
  }

  encodeValue(value: unknown): Encoded {
    return encodeValue(value, this.#callableOf);
  }

  /** The value of a result. A failure is thrown. */
  decode(result: Encoded): PyValue {
    return decode(result, this.#proxyOf);
  }

  /** What to throw for a failure. */
  errorOf(failure: Encoded[]): unknown {
    return errorOf(failure, this.#proxyOf);
  }

  /** The value of the synchronous call that has just given `result`. */
  outcome(result: Encoded): PyValue {
    const kind = slots[RESULT];
    if (kind === NUMBER) return slots[HANDLE];
    return kind === OBJECT ? this.#proxyOf(slots[HANDLE], slots[SIZE]) : this.decode(result);
  }

  evaluate(expression: Encoded): PyValue {
    return this.outcome(addon.evaluate(writtenNow(expression)));
  }

  /** The same, with containers as their contents. */
  evaluateDeep(expression: Encoded): PyValue {
    const room = heapRoom() / CROSSING_WEIGHT;
    return this.decode(addon.evaluateDeep(writtenNow(expression), room));
  }

  /** Calls one of `generated/python-helper.ts`. */
  callHelper(number: number, args: readonly unknown[]): PyValue {
    return this.evaluate(this.encodeCall(helper(number), args));
  }
}
