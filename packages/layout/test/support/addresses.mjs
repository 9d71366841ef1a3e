/** The byte offset of every element of `layout`, in row-major order. */
export function addressesOf(layout) {
  const { shape } = layout;
  const index = shape.map(() => 0);
  const addresses = [];
  for (let left = layout.volume; left > 0; left--) {
    addresses.push(layout.offsetInBytesOf(...index));
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
  }
  return addresses;
}
