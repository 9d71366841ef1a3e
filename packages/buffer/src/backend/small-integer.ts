/** The same number as a small integer where it is one. V8 keeps slower code for what has seen a float. */
export function asSmallInteger(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}
