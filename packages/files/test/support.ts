import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectories } from '../../../test/examples/support.js';
import { python } from '../../python/test/setup.mjs';

export const py = python();
py.exec('import io, json, zipfile, numpy as np, ml_dtypes, safetensors, safetensors.numpy');

export const newDirectory = scratchDirectories();

/** A path in a new directory, with this content if any is given. */
export function file(name, content?) {
  const path = join(newDirectory(), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

/** Runs Python statements that write to `path`, and gives the path. */
export function written(name, source, variables = {}) {
  const path = file(name);
  py.exec(source, { path, ...variables });
  return path;
}

/** The value of a Python expression. */
export const value = (source, variables = {}) => py.toJs(py.eval(source, variables));

py.exec(`
  import struct, zlib

  def walk(path):
      with open(path, 'rb') as file:
          while file.read(4) == b'PK\\3\\4':
              flags, method, crc, left, size, *lengths = struct.unpack('<2xHH4xIIIHH', file.read(26))
              name, extra = map(file.read, lengths)
              if size == 0xffffffff:
                  size, left = struct.unpack_from('<4xQQ', extra)
              inflater, found = zlib.decompressobj(-15), (0, 0)
              while piece := file.read(min(left, 2 ** 16)):
                  left -= len(piece)
                  piece = inflater.decompress(piece) if method else piece
                  found = (found[0] + len(piece), zlib.crc32(piece, found[1]))
              assert flags & 8 == 0 and found == (size, crc), name
              yield name.decode()
`);

/** The members that a reader finds, and checks, by their own headers, with no look at the directory. */
export const walked = (path) => value('list(walk(path))', { path });

py.exec(`
  import gguf

  def write_gguf(path, tensors, add=lambda writer: None, **options):
      writer = gguf.GGUFWriter(path, 'llama', **options)
      add(writer)
      for name, tensor in tensors.items():
          array, kind = tensor if isinstance(tensor, tuple) else (tensor, None)
          writer.add_tensor(name, array, raw_dtype=kind and gguf.GGMLQuantizationType[kind])
      writer.write_header_to_file()
      writer.write_kv_data_to_file()
      writer.write_tensors_to_file()
      writer.close()
`);

/** Writes a GGUF file with lists, blocks and numbers, whose last tensor needs no padding. */
export const SMALL_GGUF = `write_gguf(
  path,
  {'q': (np.arange(36, dtype='u1').reshape(2, 18), 'Q4_0'), 'a': np.arange(8, dtype='i4')},
  lambda writer: [writer.add_array('words', ['x', 'yz']), writer.add_array('rows', [[1, 2], [3]])],
)`;

/** A .npy file with exactly this header. */
export function npy(header, data = new Uint8Array(0), version = 1) {
  const text = Buffer.from(header, version === 3 ? 'utf8' : 'latin1');
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUIntLE(text.length, 0, length.length);
  return Buffer.concat([
    Buffer.from([0x93, ...Buffer.from('NUMPY'), version, 0]),
    length,
    text,
    new Uint8Array(data.buffer),
  ]);
}

/** A safetensors file with exactly this header, which may be an object. */
export function safetensors(header, data = new Uint8Array(0)) {
  const text = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  return Buffer.concat([
    new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer),
    text,
    new Uint8Array(data.buffer),
  ]);
}

/** A safetensors header's entry. */
export const entry = (dtype, shape, start, end) => ({ dtype, shape, data_offsets: [start, end] });

/** Names that must stay names. */
export const ODD_NAMES = [
  'α',
  '',
  'a b',
  "it's",
  '"q"',
  'a/b',
  '../up',
  '/root',
  'c:\\d',
  'line\nbreak',
  '\x1b[31m',
  '😀',
  '__proto__',
  '10',
  '2',
  '\ufeffx',
];
