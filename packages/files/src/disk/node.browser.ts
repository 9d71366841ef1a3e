import { StridedError } from '@strided/layout';

function refuse(): never {
  throw new StridedError(
    'ERR_UNAVAILABLE',
    'a path needs a file system, and a browser has none; read a URL object or a File with ' +
      'openTensorsAsync(), and write bytes with encodeNpy() or encodeSafetensors()',
  );
}

export {
  refuse as fs,
  refuse as hashes,
  refuse as paths,
  refuse as system,
  refuse as thisProcess,
  refuse as urls,
  refuse as utilities,
};
