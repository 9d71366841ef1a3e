/** A file on a server, all of whose bytes come from the version that was opened. */

import { changed } from '../errors.js';
import { abortable } from '../parallel.js';
import { Address } from './address.js';
import { Attempt } from './attempt.js';
import type { Client } from './client.js';
import { type Beginning, begin } from './first-request.js';
import { type Chunks, joined, type Ranges } from './ranges.js';
import { isEncoded, isSameVersion, lengthOf, rangeOf, showsChanges, versionOf } from './reply.js';
import { Interruption, Retries } from './retries.js';

/** What is read again to notice a change that the server does not tell. */
const SAMPLE_BYTES = 2 ** 12;

/** Bytes that have come, and where they are. */
interface Sample {
  start: number;
  bytes: Uint8Array;
}

/** It keeps its first bytes, and asks for the rest by range. */
export class HttpFile implements Ranges {
  readonly label: string;
  readonly size: number;
  readonly #address: Address;
  readonly #stallMs: number;
  readonly #first: Beginning;
  /** Whether a reply has come after which any change will show in the version. */
  #willShowChanges = false;
  /** Whether that holds, and a sample has shown that no change came before. */
  #showsChanges: boolean;
  /** From the bytes that have come since the last comparison began, and from those before it. */
  #latest: Sample | undefined;
  #earlier: Sample | undefined;
  #sampling: Promise<void> = Promise.resolve();

  private constructor(address: Address, { stallMs }: Client, first: Beginning) {
    this.label = address.label;
    this.size = first.size;
    this.#address = address;
    this.#stallMs = stallMs;
    this.#first = first;
    this.#showsChanges = first.showsChanges;
  }

  /** Fetches its first `ahead` bytes. */
  static async open(
    url: URL,
    client: Client,
    ahead: number,
    signal: AbortSignal | undefined,
  ): Promise<HttpFile> {
    const address = new Address(url, client);
    const first = await new Retries(address.label, signal).run(() => {
      const attempt = new Attempt(signal, client.stallMs);
      return begin(address, ahead, client.room, attempt).finally(() => attempt.close());
    });
    return new HttpFile(address, client, first);
  }

  /** Where the bytes of a reply end, which may be sooner than was asked. */
  #checked(response: Response, start: number, end: number): number {
    const isRange = response.status === 206;
    const range = isRange ? rangeOf(response) : { size: lengthOf(response) };
    const isSame = isSameVersion(this.#first.version, versionOf(response));
    if (response.status === 416 || !isSame || (range.size ?? this.size) !== this.size)
      throw changed(this.label);
    if (!isRange || isEncoded(response))
      throw new Interruption('the server has stopped giving plain ranges of it');
    const { start: from = start, end: to = end } = rangeOf(response);
    if (from === start && to > start && to <= end) return to;
    throw this.#address.failure('the server sent another range than it was asked for');
  }

  /** One reply's bytes. The last of them wait for its end, to be sure that they are the last. */
  async *#reply(start: number, end: number, signal: AbortSignal | undefined): Chunks {
    const attempt = new Attempt(signal, this.#stallMs);
    try {
      const response = await this.#address.ask({ range: [start, end] }, attempt);
      let left = this.#checked(response, start, end) - start;
      let last: Uint8Array | undefined;
      this.#willShowChanges ||= showsChanges(response);
      for await (const chunk of attempt.body(response)) {
        left -= chunk.length;
        if (left < 0) throw this.#address.failure('the server sent more than it was asked for');
        if (left === 0) last ??= chunk;
        else if (chunk.length > 0) yield chunk;
      }
      if (last === undefined) throw new Interruption('the reply was cut short');
      yield last;
    } finally {
      attempt.close();
    }
  }

  /** After an interruption, it asks for the bytes that have not come. */
  async *#download(start: number, end: number, signal: AbortSignal | undefined): Chunks {
    const retries = new Retries(this.label, signal);
    let at = start;
    let reply = this.#reply(at, end, signal);
    const again = (): Promise<IteratorResult<Uint8Array, void>> => {
      reply = this.#reply(at, end, signal);
      return reply.next();
    };
    const recover = (error: unknown): ReturnType<typeof again> =>
      error instanceof Interruption ? retries.run(again, error) : Promise.reject(error);
    try {
      while (at < end) {
        const { value } = await reply.next().catch(recover);
        if (value === undefined) {
          reply = this.#reply(at, end, signal);
          continue;
        }
        at += value.length;
        retries.add(value.length);
        yield value;
      }
    } finally {
      await reply.return();
    }
  }

  async *chunks(start: number, end: number, signal: AbortSignal | undefined): Chunks {
    const { bytes } = this.#first;
    if (start < bytes.length) yield bytes.subarray(start, end);
    let at = Math.max(start, bytes.length);
    for await (const chunk of this.#download(at, end, signal)) {
      const isBetter = Math.min(chunk.length, SAMPLE_BYTES) > (this.#latest?.bytes.length ?? 0);
      if (isBetter && !this.#showsChanges)
        this.#latest = { start: at, bytes: chunk.slice(0, SAMPLE_BYTES) };
      at += chunk.length;
      yield chunk;
    }
  }

  async #compare({ start, bytes }: Sample): Promise<void> {
    const now = await joined(this.#download(start, start + bytes.length, undefined), bytes.length);
    if (now.some((byte, at) => byte !== bytes[at])) throw changed(this.label);
  }

  async #compareSamples(latest: Sample): Promise<void> {
    const [willShowChanges, { bytes }] = [this.#willShowChanges, this.#first];
    const start = Math.max(bytes.length - SAMPLE_BYTES, 0);
    this.#latest = undefined;
    try {
      await this.#compare({ start, bytes: bytes.subarray(start) });
      if (this.#earlier !== undefined) await this.#compare(this.#earlier);
    } catch (error) {
      // So that the next read compares them again.
      this.#latest ??= latest;
      throw error;
    }
    [this.#earlier, this.#showsChanges] = [latest, willShowChanges];
  }

  /**
   * Where the version may miss a change, some of the first bytes and some of an earlier read's are
   * compared. Reads that end together share that.
   */
  async confirm(signal: AbortSignal | undefined): Promise<void> {
    if (this.#showsChanges) return;
    if (this.#latest !== undefined) this.#sampling = this.#compareSamples(this.#latest);
    await abortable(this.#sampling, signal);
  }
}
