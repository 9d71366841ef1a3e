// Checks the numbers of a crop against the picture.

const wrong = (text) => ({ text, isWrong: true });

/** The length that fits along one axis, and the notes for its start and its length. */
function spanOf(start, length, whole, [startName, lengthName]) {
  const isStart = Number.isInteger(start) && start >= 0 && start < whole;
  const isLength = Number.isInteger(length) && length >= 1;
  const room = whole - start;
  const notes = [undefined, undefined];
  if (!isStart) notes[0] = wrong(`${startName} must be a whole number from 0 to ${whole - 1}.`);
  if (!isLength) notes[1] = wrong(`${lengthName} must be a whole number, 1 or more.`);
  else if (isStart && length > room) notes[1] = { text: `Cut to ${room} by the edge.` };
  return { length: Math.min(length, room), notes };
}

/**
 * The crop, shrunk to fit a picture of that shape, or `undefined` if a number is wrong. `notes` has,
 * by field, the `text` to show beside it, and whether it `isWrong`.
 */
export function fitted({ left, top, width, height }, [rows, columns]) {
  const across = spanOf(left, width, columns, ['Left', 'Width']);
  const down = spanOf(top, height, rows, ['Top', 'Height']);
  const notes = {};
  [notes.left, notes.width] = across.notes;
  [notes.top, notes.height] = down.notes;
  if (Object.values(notes).some((note) => note?.isWrong)) return { notes };
  return { notes, crop: { left, top, width: across.length, height: down.length } };
}
