// A camera that films a picture, for node and the page alike. It shares nothing with the tracker.

export const WIDTH = 640;
export const HEIGHT = 480;
/** 56 degrees across, which is not the tracker's default. */
export const FOCAL = 600;

/** Grey squares of every size, as { data, width, height }. */
export function collage(seed, width = 320, height = 240) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const data = new Uint8Array(width * height).fill(128);
  for (let shape = 1; shape <= 700; shape++) {
    const side = Math.round(170 / Math.sqrt(shape + 4));
    const left = Math.floor(random() * (width - side));
    const top = Math.floor(random() * (height - side));
    const grey = 30 + 190 * random();
    for (let y = top; y < top + side; y++)
      data.fill(grey, y * width + left, y * width + left + side);
  }
  return { data, width, height };
}

/** A picture's axes and origin in camera space, in its widths, at a phase of a looping sway. */
export function sway(phase) {
  const [c, s] = [Math.cos(2 * Math.PI * phase), Math.sin(2 * Math.PI * phase)];
  const [lean, turn] = [0.95 + 0.15 * c, 0.3 * s];
  const leaned = ([x, y, z]) => [
    x,
    y * Math.cos(lean) - z * Math.sin(lean),
    y * Math.sin(lean) + z * Math.cos(lean),
  ];
  return {
    x: leaned([Math.cos(turn), 0, -Math.sin(turn)]),
    y: leaned([0, 1, 0]),
    z: leaned([Math.sin(turn), 0, Math.cos(turn)]),
    origin: [0.1 * c, 0.06 * s, -1.8],
  };
}

/** The pixel at which a point of the picture's space is seen. */
export function project({ x, y, z, origin }, [u, v, w]) {
  const [across, up, back] = origin.map((from, i) => from + u * x[i] + v * y[i] + w * z[i]);
  return [WIDTH / 2 - (FOCAL * across) / back, HEIGHT / 2 + (FOCAL * up) / back];
}

/** Where a ray in the picture's space meets a flat print: right and down from its centre. */
const onPlane = (from, along) => {
  const reach = -from[1] / along[1];
  return [from[0] + reach * along[0], from[2] + reach * along[2]];
};

/** The same for a label round a can of this radius, whose axis is y. */
export const onCan =
  (radius) =>
  ([x, y, z], [dx, dy, dz]) => {
    const [a, b] = [dx * dx + dz * dz, x * dx + z * dz];
    const reach = (-b - Math.sqrt(b * b - a * (x * x + z * z - radius * radius))) / a;
    return [radius * Math.atan2(x + reach * dx, z + reach * dz), -y - reach * dy];
  };

/**
 * A grey frame of the picture on a plain table, or over an earlier frame, with four rays to a
 * pixel. `k1` is OpenCV's first coefficient of distortion.
 */
export function film(picture, { x, y, z, origin }, { meet = onPlane, k1 = 0, over } = {}) {
  const dot = (axis, a, b, c) => axis[0] * a + axis[1] * b + axis[2] * c;
  const from = [x, y, z].map((axis) => -dot(axis, ...origin));
  const greyAt = (column, row, behind) => {
    const [a, b] = [column - WIDTH / 2, HEIGHT / 2 - row];
    let bend = 1;
    for (let i = 0; k1 !== 0 && i < 12; i++)
      bend = 1 + (k1 * (a * a + b * b)) / (FOCAL * bend) ** 2;
    const back = -FOCAL * bend;
    const [right, down] = meet(from, [dot(x, a, b, back), dot(y, a, b, back), dot(z, a, b, back)]);
    const u = (right + 0.5) * picture.width;
    const v = down * picture.width + picture.height / 2;
    const inside = u >= 0 && v >= 0 && u < picture.width && v < picture.height;
    return inside ? picture.data[Math.floor(v) * picture.width + Math.floor(u)] : behind;
  };
  const data = over?.data.slice() ?? new Uint8Array(WIDTH * HEIGHT).fill(90);
  for (let row = 0; row < HEIGHT; row++) {
    for (let column = 0; column < WIDTH; column++) {
      const at = row * WIDTH + column;
      let sum = 2;
      for (let ray = 0; ray < 4; ray++)
        sum += greyAt(column + (ray + 0.5) / 4, row + (((3 * ray + 1) % 4) + 0.5) / 4, data[at]);
      data[at] = sum / 4;
    }
  }
  return { data, width: WIDTH, height: HEIGHT };
}

export function toRgba({ data, width, height }) {
  const rgba = new Uint8ClampedArray(4 * data.length).fill(255);
  data.forEach((grey, i) => (rgba[4 * i] = rgba[4 * i + 1] = rgba[4 * i + 2] = grey));
  return { data: rgba, width, height };
}

/** The printed picture's width in metres, and where on it the figure's head is, in its widths. */
export const PRINT_WIDTH = 0.2;
export const HEAD = [0.15, 0.2, -0.1];
export const RING_RADIUS = 20;

/** A can, in its label's widths, which leans towards the camera and is turned a little. */
export const CAN = {
  radius: 0.25,
  pose: {
    x: [0.96, 0.0784, -0.2688],
    y: [0, 0.96, 0.28],
    z: [0.28, -0.2688, 0.9216],
    origin: [0.05, 0, -1.5],
  },
  /** A point before its label, and one behind its body. */
  before: [0.1, 0.15, 0.35],
  behind: [0.1, -0.1, -0.4],
};
