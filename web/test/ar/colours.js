/* global createImageBitmap, OffscreenCanvas */

/** Where the green ring and the magenta head are in an image file, and how far each spreads; and how many pixels are azure. */
export async function findColours(blob) {
  const bitmap = await createImageBitmap(blob);
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
  context.drawImage(bitmap, 0, 0);
  const { data, width, height } = context.getImageData(0, 0, bitmap.width, bitmap.height);
  const spot = (sign) => {
    const points = [];
    for (let i = 0; i < width * height; i++) {
      const greenness = data[4 * i + 1] - (data[4 * i] + data[4 * i + 2]) / 2;
      if (sign * greenness > 40) points.push([(i % width) + 0.5, Math.floor(i / width) + 0.5]);
    }
    const mean = (value) => points.reduce((sum, point) => sum + value(point), 0) / points.length;
    const centre = [0, 1].map((axis) => mean((point) => point[axis]));
    // For a thin ring this is its radius along each axis.
    const radii = [0, 1].map((axis) =>
      Math.sqrt(2 * mean((point) => (point[axis] - centre[axis]) ** 2)),
    );
    return { centre, radii, pixels: points.length };
  };
  const azure = data.filter((red, i) => i % 4 === 0 && data[i + 2] > red + 150).length;
  return { ring: spot(1), head: spot(-1), azure, width, height };
}
