import { exportsTo, FLOAT8, importsFrom, layoutsBut, REALS, STANDARD } from './matrix.js';

const ALL = layoutsBut();

importsFrom('NumPy', [...STANDARD, 'bfloat16', 'complex32', ...FLOAT8], ALL);
exportsTo('NumPy', STANDARD, ALL);

importsFrom('NumPyInterface', STANDARD, ALL);
exportsTo('NumPyInterface', STANDARD, ALL, []);

// It asks for the legacy struct, which has no read-only flag.
importsFrom('TvmFfi', STANDARD, layoutsBut('broadcast', 'read-only'));
exportsTo('TvmFfi', STANDARD, layoutsBut('reversed'), ['broadcast', 'read-only']);

importsFrom('CudaCore', STANDARD, ALL);
exportsTo('CudaCore', STANDARD, ALL);

importsFrom('ArrowArray', REALS, ['row'], () => true);
exportsTo('ArrowArray', REALS, ['row']);

importsFrom('ArrowTensor', REALS, layoutsBut('reversed'));
exportsTo('ArrowTensor', REALS, ALL);
