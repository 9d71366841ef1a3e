// Decodes a file with the browser's own decoders.

/** The planes of a larger picture would take over 768 MiB. */
const MOST_PIXELS = 2 ** 26;

/** A file's `ImageData`, upright. Throws an error whose message is for the user. */
export async function decodePicture(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    // Unlike decode(), this waits only for the size, so a huge picture is refused at once.
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  } catch {
    const what = file.size === 0 ? 'is empty' : 'is not a picture that this browser can read';
    throw new Error(`${file.name} ${what}. Choose a PNG, JPEG, WebP, GIF or AVIF file.`);
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const { naturalWidth: width, naturalHeight: height } = image;
  const described = `${file.name} is ${width} by ${height} pixels`;
  if (width * height > MOST_PIXELS) {
    throw new Error(
      `${described}, and this page takes ${MOST_PIXELS.toLocaleString('en')} at most.`,
    );
  }
  try {
    const context = new OffscreenCanvas(width, height).getContext('2d');
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, width, height);
  } catch {
    throw new Error(`${described}, which this browser cannot draw. Choose a smaller picture.`);
  }
}
