/** Sends requests for one URL, through its redirects. The program's headers go only to that URL's origin. */

import { StridedError } from '@strided/layout';
import { quotedUrl } from '../errors.js';
import { type Attempt, discard } from './attempt.js';
import type { Client } from './client.js';
import { Interruption } from './retries.js';

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];

/** The longest `Retry-After` that is waited for. */
const LONGEST_WAIT_MS = 30_000;

const ADVICE: Record<number, string> = {
  401: 'pass credentials for it in headers',
  403: 'check the credentials, or whether the link has expired',
  404: 'check the address',
};

const missing = /* @__PURE__ */ new WeakSet<object>();

/** Whether an error says that the server has no such file, or hides whether it has, as S3 does. */
export function isMissing(error: Error): boolean {
  return missing.has(error);
}

function waitOf({ headers }: Response): number {
  const text = headers.get('retry-after') ?? '0';
  return Math.max(/^\d+$/.test(text) ? 1000 * Number(text) : Date.parse(text) - Date.now() || 0, 0);
}

/** What is asked for. */
export interface Asking {
  method?: 'HEAD';
  range?: readonly [start: number, end: number];
}

/** One file's URL. */
export class Address {
  readonly label: string;
  readonly #url: URL;
  readonly #client: Client;
  /** Where the redirects last led. Asking there saves a round trip, until a signed link expires. */
  #last: URL;

  constructor(url: URL, client: Client) {
    this.label = quotedUrl(url.href);
    this.#url = url;
    this.#last = url;
    this.#client = client;
  }

  /** An error that another attempt would meet too. */
  failure(reason: string): StridedError {
    return new StridedError('ERR_IO', `cannot read ${this.label}: ${reason}`);
  }

  #fetch(
    url: URL,
    { method, range }: Asking,
    own: Client['headers'],
    redirect: 'manual' | 'follow',
    attempt: Attempt,
  ): Promise<Response> {
    const { fetch: send = fetch } = this.#client;
    const headers = new Headers(own);
    // For a range, fetch also asks for no compression.
    if (range) headers.set('range', `bytes=${range[0]}-${range[1] - 1}`);
    else headers.delete('range');
    // A browser's cache could hold ranges of an older version, and makes parallel ones wait.
    const init = { method, headers, redirect, signal: attempt.signal, cache: 'no-store' };
    return attempt.wait(async () => send(url.href, init));
  }

  #next(response: Response, from: URL): URL {
    const location = response.headers.get('location');
    const url = location !== null && URL.canParse(location, from.href) && new URL(location, from);
    if (url && /^https?:$/.test(url.protocol)) return url;
    throw this.failure('the server redirects to no http or https address');
  }

  /** `fetch` would pass most headers on to wherever it is led, so redirects are followed here if there are any. */
  async #follow(start: URL, asking: Asking, attempt: Attempt): Promise<[Response, URL]> {
    const { origin } = this.#url;
    for (let [url, count] = [start, 0]; count <= MOST_REDIRECTS; count++) {
      const own = url.origin === origin ? this.#client.headers : [];
      let response = await this.#fetch(
        url,
        asking,
        own,
        own.length > 0 ? 'manual' : 'follow',
        attempt,
      );
      // A browser hides where a redirect leads. It does drop this one header at another origin.
      const isHidden = response.type === 'opaqueredirect';
      const safe = own.filter(([name]) => name === 'authorization');
      if (isHidden) response = await this.#fetch(url, asking, safe, 'follow', attempt);
      if (response.redirected) url = new URL(response.url);
      const lacksHeaders = isHidden && safe.length < own.length && url.origin === origin;
      const isRedirect = REDIRECTS.includes(response.status);
      if (!lacksHeaders && !isRedirect) return [response, url];
      discard(response);
      if (isRedirect) url = this.#next(response, url);
    }
    throw this.failure(`the server redirects more than ${MOST_REDIRECTS} times`);
  }

  #refusal(response: Response, url: URL): Error {
    const { status } = response;
    const reason = `the server answered ${status}`;
    if (status === 408 || status === 429 || (status >= 500 && status !== 501)) {
      const waitMs = waitOf(response);
      if (waitMs <= LONGEST_WAIT_MS) return new Interruption(reason, waitMs);
      return this.failure(`${reason}, and asks for a wait of ${Math.ceil(waitMs / 1000)} s`);
    }
    const isElsewhere = url.origin !== this.#url.origin && this.#client.headers.length > 0;
    const where = isElsewhere ? ', after a redirect to another origin, which gets no headers' : '';
    const error = this.failure(`${reason}${where}${status in ADVICE ? `; ${ADVICE[status]}` : ''}`);
    if ([403, 404, 410].includes(status)) missing.add(error);
    return error;
  }

  /** Gives a reply of 200, 206 or 416, and throws for any other. */
  async ask(asking: Asking, attempt: Attempt, start = this.#last): Promise<Response> {
    const [response, url] = await this.#follow(start, asking, attempt).catch((error) => {
      this.#last = this.#url;
      throw error;
    });
    const isAnswered = [200, 206, 416].includes(response.status);
    this.#last = isAnswered ? url : this.#url;
    if (isAnswered) return response;
    discard(response);
    const error = this.#refusal(response, url);
    if (start === this.#url || error instanceof Interruption) throw error;
    return this.ask(asking, attempt, this.#url);
  }
}
