/** Names the values in a checkpoint by the keys that lead to them, joined by dots. */

import { type Steps, StridedError } from '@strided/layout/internal';
import { malformed, pastLimit, quoted } from '../errors.js';
import type { Contents, Stored } from '../format.js';
import {
  checkHeap,
  DEEPEST_NESTING,
  LONGEST_PARSED_HEADER,
  MOST_TENSORS,
  MOST_VALUES,
} from '../limits.js';
import { pause } from '../pause.js';
import type { Attribute } from '../types.js';
import type { Pickled } from './pickle.js';
import { type Storages, storedTensor } from './tensor.js';
import { attributeOf, containerOf, keyOf } from './values.js';

const PLACE = 'in its pickle';

/** The heap that a name, and any value, take apart from their characters or bytes. */
const [HEAP_PER_NAME, HEAP_PER_VALUE] = [256, 64];

/** The names that are made between two turns of the event loop. */
const NAMES_AT_A_TIME = 2 ** 14;

type Container = NonNullable<ReturnType<typeof containerOf>>;

/** What a value comes to, with each part counted as often as it is used. */
interface Extent {
  values: number;
  names: number;
  characters: number;
  depth: number;
  /** Whether it is one attribute: plain data, or lists of only that. */
  isPlain: boolean;
  containsItself?: boolean;
}

/** Measures each container once, so that one that is used twice at each level is refused at once. */
class Extents {
  readonly #label: string;
  readonly #known = new Map<Container, Extent>();
  readonly #open = new Set<Container>();
  readonly #attributes = new Map<Pickled, Attribute>();
  #bytes = 0;

  constructor(label: string) {
    this.#label = label;
  }

  /** Bytes that are used many times are made once. */
  attributeOf(value: Pickled): Attribute | undefined {
    if (typeof value !== 'object') return value;
    if (this.#attributes.has(value)) return this.#attributes.get(value);
    const attribute = attributeOf(value);
    if (attribute === undefined) return undefined;
    this.#attributes.set(value, attribute);
    this.#hold(ArrayBuffer.isView(attribute) ? attribute.length : 0);
    return attribute;
  }

  /** Notes that one more thing is remembered, with so many bytes outside the heap. */
  #hold(bytes: number): void {
    const count = this.#known.size + this.#attributes.size;
    if (count % NAMES_AT_A_TIME === 0) checkHeap(this.#label, PLACE, count * HEAP_PER_NAME);
    this.#bytes += bytes;
    if (this.#bytes > LONGEST_PARSED_HEADER)
      throw pastLimit(this.#label, PLACE, `${LONGEST_PARSED_HEADER} bytes in its values`);
  }

  #measure(container: Container, extent: Extent): void {
    const isList = Array.isArray(container);
    let [names, characters, isPlain] = [0, 0, isList];
    for (const [key, value] of container.entries()) {
      const part = this.of(value);
      extent.values += part.values;
      extent.depth = Math.max(extent.depth, part.depth + 1);
      names += part.names;
      characters += part.characters + part.names * (1 + (isList ? 8 : keyOf(key).length));
      isPlain &&= part.isPlain;
    }
    if (!extent.containsItself)
      Object.assign(extent, isPlain ? { isPlain } : { names, characters });
  }

  of(value: Pickled): Extent {
    const container = containerOf(value);
    const known = container && this.#known.get(container);
    if (known && this.#open.has(container)) known.containsItself = true;
    const extent = known ?? { values: 1, names: 1, characters: 0, depth: 0, isPlain: false };
    if (this.#open.size + extent.depth > DEEPEST_NESTING)
      throw pastLimit(this.#label, PLACE, `${DEEPEST_NESTING} nested lists and dicts`);
    if (known) return known;
    if (container === undefined) extent.isPlain = this.attributeOf(value) !== undefined;
    else {
      this.#known.set(container, extent);
      this.#hold(0);
      this.#open.add(container);
      this.#measure(container, extent);
      this.#open.delete(container);
    }
    return extent;
  }
}

function checkExtent(label: string, { values, names, characters }: Extent): void {
  if (values > MOST_VALUES) throw pastLimit(label, PLACE, `${MOST_VALUES} values`);
  if (names > MOST_TENSORS) throw pastLimit(label, PLACE, `${MOST_TENSORS} names`);
  if (characters > LONGEST_PARSED_HEADER)
    throw pastLimit(label, PLACE, `${LONGEST_PARSED_HEADER} characters in its names`);
  checkHeap(label, PLACE, values * HEAP_PER_VALUE + names * HEAP_PER_NAME + 2 * characters);
}

/** Tensors, and whatever cannot be read, go by name. Plain data becomes the attributes. */
export function* contentsOfPickle(
  label: string,
  root: Pickled,
  storages: Storages,
): Steps<Contents> {
  const extents = new Extents(label);
  checkExtent(label, extents.of(root));
  const tensors = new Map<string, () => Stored>();
  const attributes = new Map<string, Attribute>();
  const plain = (value: Pickled): Attribute =>
    (containerOf(value) as Pickled[] | undefined)?.map(plain) ??
    (extents.attributeOf(value) as Attribute);

  function add(name: string, value: Pickled, { isPlain, containsItself }: Extent): void {
    const isTaken = (isPlain ? attributes : tensors).has(name);
    if (isPlain && !isTaken) return void attributes.set(name, plain(value));
    tensors.set(name, () => {
      const what = `${quoted(name)} of ${label}`;
      if (isTaken)
        throw malformed(
          what,
          PLACE,
          'two values have this name, once their keys are joined by dots',
        );
      if (containsItself) throw new StridedError('ERR_DTYPE', `${what} contains itself`);
      return storedTensor(what, value, storages);
    });
  }

  function* walk(value: Pickled, name?: string): Steps<void> {
    const [container, extent] = [containerOf(value), extents.of(value)];
    if (container === undefined || extent.isPlain || extent.containsItself) {
      add(name ?? 'arr_0', value, extent);
      if ((tensors.size + attributes.size) % NAMES_AT_A_TIME === 0) yield* pause();
      return;
    }
    if (extent.names === 0) return;
    for (const [key, item] of container.entries())
      yield* walk(item, name === undefined ? keyOf(key) : `${name}.${keyOf(key)}`);
  }

  yield* walk(root);
  return { tensors, attributes: Object.fromEntries(attributes) };
}
