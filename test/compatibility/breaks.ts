// What has been broken on purpose since the last release. Each upgrade step is in a changeset too.

interface Break {
  change: string;
  upgrade: string;
  /** The place of the release's example that shows it, as `docs/views.md:6`. */
  example?: string;
  /** Or else a program that follows the release's prose. */
  code?: string;
  /** What the old program now ends with. */
  error: RegExp;
  /** The upgrade step, as the text to find in the program and the text to put there. */
  edit: [string, string];
}

const IMPORT = "import { StridedMemoryView, startPython } from 'strided';";

/** Every deliberate break. */
export const BREAKS: Break[] = [
  {
    change: 'an unknown option is refused',
    upgrade: 'correct the key, or take it out',
    code: `${IMPORT}
      const copy = StridedMemoryView.fromArray([1, 2]).copy({ dtype: 'int8', cast: true });
      console.log(copy.toArray()); // [ 1, 2 ]`,
    error: /ERR_ARGUMENT/,
    edit: [', cast: true', ''],
  },
];
