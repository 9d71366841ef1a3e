/** Work that is written once, and runs either on this thread or off the event loop. */

/** One thing that takes time, in both of its forms. */
export interface Step {
  now(): unknown;
  later(): Promise<unknown>;
}

/** Work that gives a `T`. Use it with `yield*`. */
export type Steps<T> = Generator<Step, T, unknown>;

/** One step. */
export function* step<T>(now: () => T, later: () => Promise<T>): Steps<T> {
  return (yield { now, later }) as T;
}

/** Runs it all on this thread. */
export function runNow<T>(steps: Steps<T>): T {
  for (let state = steps.next(); ; ) {
    if (state.done) return state.value;
    let result: unknown;
    try {
      result = state.value.now();
    } catch (error) {
      state = steps.throw(error);
      continue;
    }
    state = steps.next(result);
  }
}

/** Runs it at once up to its first step, and from there off the event loop. */
export async function runLater<T>(steps: Steps<T>): Promise<T> {
  for (let state = steps.next(); ; ) {
    if (state.done) return state.value;
    let result: unknown;
    try {
      result = await state.value.later();
    } catch (error) {
      state = steps.throw(error);
      continue;
    }
    state = steps.next(result);
  }
}
