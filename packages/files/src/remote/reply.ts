/** What the headers of a reply say. A browser hides most of them, if it comes from another origin. */

/** What tells one version of a server's file from another. */
export interface Version {
  tag: string | undefined;
  modified: string | undefined;
}

/** A server may mark its tag as weak in some replies only. */
export function versionOf({ headers }: Response): Version {
  const tag = headers.get('etag')?.replace(/^W\//, '');
  return { tag, modified: headers.get('last-modified') ?? undefined };
}

/** Mirrors of one file have one tag, but may differ in their dates. */
export function isSameVersion(first: Version, later: Version): boolean {
  if (first.tag !== undefined && later.tag !== undefined) return first.tag === later.tag;
  return first.modified === later.modified && (first.tag === later.tag || !!first.modified);
}

/**
 * Whether any later change to the file will show in its version. A date counts whole seconds, and many
 * servers make their tags from it, so that does not hold within the second in which it was written.
 */
export function showsChanges(response: Response): boolean {
  const { tag, modified } = versionOf(response);
  if (modified === undefined) return tag !== undefined;
  const now = Date.parse(response.headers.get('date') ?? '') || Date.now();
  return now - Date.parse(modified) > 1000;
}

/** The range of a 206 reply, and the size of the whole, as far as they are told. */
export function rangeOf({ headers }: Response): { start?: number; end?: number; size?: number } {
  const found = /^bytes (\d{1,15})-(\d{1,15})\/(?:(\d{1,15})|\*)$/.exec(
    headers.get('content-range') ?? '',
  );
  if (found === null) return {};
  const [, first, last, size] = found;
  return { start: Number(first), end: Number(last) + 1, size: size ? Number(size) : undefined };
}

/** Whether it is compressed. Its range and its length then count other bytes than `fetch` gives. */
export function isEncoded({ headers }: Response): boolean {
  return !/^(identity)?$/i.test(headers.get('content-encoding') ?? '');
}

/** The size of its body, if that is told. */
export function lengthOf(response: Response): number | undefined {
  const text = response.headers.get('content-length') ?? '';
  return /^\d{1,15}$/.test(text) && !isEncoded(response) ? Number(text) : undefined;
}
