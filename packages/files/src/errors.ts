import { StridedError } from '@strided/layout';

/** Text from a file or a user, in quotes, short, and with nothing that a terminal would act on. */
export function quoted(text: string, longest = 300): string {
  const short =
    text.length > longest ? `${text.slice(0, longest / 2)}...${text.slice(-longest / 2)}` : text;
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  // A path of Windows keeps its single backslashes.
  const json = JSON.stringify(short).replaceAll('\\\\', '\\');
  return json.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

/** A URL in quotes, without the parts that may be secret: its query, and any name and password. */
export function quotedUrl(url: string): string {
  return quoted(url.replace(/[?#].*/s, '').replace(/(?<=:\/\/)[^/]*@/, ''));
}

/** The error for a malformed file. `place` says where in it. */
export function malformed(label: string, place: string, cause: string): StridedError {
  return new StridedError('ERR_FORMAT', `${label}, ${place}: ${cause}`);
}

/** The error for a file that ends too soon. */
export function cutShort(
  label: string,
  size: number,
  what: string,
  end: number | bigint,
): StridedError {
  return malformed(
    label,
    `at byte ${size}`,
    `it is cut short, as ${what} would end at byte ${end}; download or copy it again`,
  );
}

/** The error for a file that is past a limit. */
export function pastLimit(label: string, place: string, limit: string): StridedError {
  return malformed(label, place, `it is past the limit of ${limit}`);
}

/** The error for a file that is not as it was. */
export function changed(label: string, since = 'it was opened'): StridedError {
  return new StridedError('ERR_IO', `${label} has changed since ${since}; open it again`);
}
