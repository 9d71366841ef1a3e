/**
 * Recognises the objects of another installed copy of Strided, whose classes are not ours. Two
 * versions in one project are such copies, and so is each test file's under Jest.
 */

/** The key under which an object of any copy gives its {@link ClassMark}. */
export const CLASS_MARK: unique symbol = Symbol.for('strided.class');

/** Its form is frozen, as the copies may be of any two versions. */
export interface ClassMark {
  readonly name: string;
}

/** By name; `null` once two copies of a package that share this one have each made one. */
const ownMarks: Map<string, ClassMark | null> = /* @__PURE__ */ new Map();

/** The mark for this copy's objects of one kind. */
export function newClassMark(name: string): ClassMark {
  const mark = { name };
  ownMarks.set(name, ownMarks.has(name) ? null : mark);
  return mark;
}

/** Marks the instances of a class. */
export function markClass({ prototype }: { prototype: object }, name: string): void {
  Object.defineProperty(prototype, CLASS_MARK, { value: newClassMark(name) });
}

/** The name of `value`'s class, if another copy may have made it. Rule out our own class first. */
export function classOfOtherCopy(value: unknown): string | undefined {
  const mark = (value as { [CLASS_MARK]?: ClassMark } | null | undefined)?.[CLASS_MARK];
  const name = mark?.name;
  return typeof name === 'string' && ownMarks.get(name) !== mark ? name : undefined;
}
