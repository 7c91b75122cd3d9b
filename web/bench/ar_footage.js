// Reads what `vision_accuracy footage FOLDER` wrote.

export const MOVING = ["tilt", "size", "blur", "light", "cover", "all"];
export const STILL = [
  "rest-15",
  "rest-30",
  "rest-50",
  "rest-50-tilted",
  "rest-80",
  "rest-150",
  "tremor",
];

/** From the bytes of NAME.grey and the text of NAME.txt. */
export function parseFootage(bytes, text) {
  const [[width, height], ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" ").map(Number));
  let at = 0;
  const next = (width, height) => ({
    data: bytes.subarray(at, (at += width * height)),
    width,
    height,
  });
  return {
    picture: next(width, height),
    frames: rows.map(() => next(640, 480)),
    truth: rows.map((row) => [0, 2, 4, 6].map((i) => row.slice(i, i + 2))),
  };
}
