// The main job from TypeScript. The test also compiles it as CommonJS.
import { StridedMemoryView, startPython } from 'strided';

const data = Uint8Array.of(0, 2, 4, 6, 8, 10);
const pixels = StridedMemoryView.fromTypedArray(data, { shape: [1, 2, 3] });
using planes = pixels.permuted([2, 0, 1]).copy({ dtype: 'float32', scale: 0.5 });
using back = StridedMemoryView.from(startPython().import('numpy').from_dlpack(planes));
const values: Float32Array = planes.toTypedArray();
// @ts-expect-error The dtype decides the array's type.
values satisfies Uint8Array;
if (back.ptr === planes.ptr) console.log(values.join());
