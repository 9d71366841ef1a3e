import assert from 'node:assert/strict';

type IsExactly<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;

/** Holds a value to a type as it compiles, which `any` does not pass, and to a value as it runs. */
export function same<Wanted>() {
  return <Given,>(given: Given, wanted: IsExactly<Given, Wanted> extends true ? Wanted : never) =>
    assert.equal(given, wanted);
}
