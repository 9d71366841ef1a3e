/** A `WebAssembly` that does what `real` does, and a record of it: compiles, and the calls of each export. */
export function watched(real) {
  const seen = { compiles: 0, failure: '', calls: {}, memories: [] };
  function Module(bytes) {
    seen.compiles++;
    try {
      return new real.Module(bytes);
    } catch (error) {
      seen.failure = error.message;
      throw error;
    }
  }
  function Instance(module, imports) {
    seen.memories.push(imports.env.memory);
    const counted = ([name, kernel]) => {
      if (typeof kernel !== 'function') return [];
      seen.calls[name] = 0;
      const call = (...args) => {
        seen.calls[name]++;
        kernel(...args);
      };
      return [[name, call]];
    };
    const { exports } = new real.Instance(module, imports);
    return { exports: Object.fromEntries(Object.entries(exports).flatMap(counted)) };
  }
  return [{ Module, Instance, Memory: real.Memory }, seen];
}
