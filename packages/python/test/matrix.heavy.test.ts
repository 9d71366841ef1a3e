import { exportsTo, FLOAT8, importsFrom, layoutsBut, STANDARD } from './matrix.js';

const TORCH_FLOAT8 = FLOAT8.filter((name) => !/e3m4$|e4m3$|b11/.test(name));
const TORCH = [...STANDARD, 'bfloat16', 'complex32', ...TORCH_FLOAT8];

// PyTorch has neither negative strides nor read-only tensors.
importsFrom('PyTorch', TORCH, layoutsBut('reversed', 'read-only'), () => false);
exportsTo('PyTorch', TORCH, layoutsBut('reversed'), ['broadcast', 'read-only']);

const JAX = [...STANDARD, 'bfloat16', ...FLOAT8];

importsFrom('Jax', JAX, layoutsBut(), () => true);
// It takes only compact strides, asks for the legacy struct, and copies what is not aligned.
exportsTo('Jax', JAX, layoutsBut('stepped', 'row'), ['0-d', 'reversed', 'broadcast', 'read-only']);
