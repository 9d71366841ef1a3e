/** The names of a saved model's files, as Transformers has them. */

export const WHOLE = 'model.safetensors';
export const INDEX = `${WHOLE}.index.json`;

/** The digits in a shard's number. */
export const MOST_SHARDS = 99_999;

/** With `tag`, it is the name that a shard has while those of the last save are replaced. */
export function shardName(index: number, count: number, tag?: string): string {
  const [number, of] = [index + 1, count].map((each) => String(each).padStart(5, '0'));
  return `model-${number}-of-${of}${tag ? `.${tag}` : ''}.safetensors`;
}

/** A tag that no other save has. */
export function newTag(): string {
  return `strided-${crypto.randomUUID().slice(-12)}`;
}

/** Whether a save could have written a file of this name. */
export function isOwnName(name: string): boolean {
  return (
    name === WHOLE ||
    name === INDEX ||
    /^model-\d{5}-of-\d{5}(\.strided-[\da-f]{12})?\.safetensors$/.test(name)
  );
}
