/**
 * The key of the storage behind the `data` entry of an array interface that Strided wrote. Keeping a
 * view reachable would not stop it from being closed, so an import of such a dict takes a real reference.
 * It is here because `@strided/cai` is also built into `@strided/memoryview`, and may have no state.
 */
export const EXPORTED_STORAGE: unique symbol = Symbol('storage');
