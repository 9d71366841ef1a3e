import { linkSync, symlinkSync } from 'node:fs';

export const isLinux = process.platform === 'linux';
export const isWindows = process.platform === 'win32';

/** What a program printed, with the line ends that it would have outside Windows. */
export const withPlainLines = (text) => (isWindows ? text.replaceAll('\r\n', '\n') : text);

/** A symbolic link to a file. Windows keeps those for administrators, so there it is a hard one. */
export const linkToFile = isWindows ? linkSync : symlinkSync;
