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

/** A grey frame of the picture on a plain table, with four rays to a pixel. */
export function film(picture, { x, y, z, origin }) {
  const dot = (axis, a, b, c) => axis[0] * a + axis[1] * b + axis[2] * c;
  const [fromX, fromY, fromZ] = [x, y, z].map((axis) => dot(axis, ...origin));
  const greyAt = (column, row) => {
    const [a, b] = [column - WIDTH / 2, HEIGHT / 2 - row];
    const reach = fromY / dot(y, a, b, -FOCAL);
    const u = (reach * dot(x, a, b, -FOCAL) - fromX + 0.5) * picture.width;
    const v = (reach * dot(z, a, b, -FOCAL) - fromZ) * picture.width + picture.height / 2;
    const inside = u >= 0 && v >= 0 && u < picture.width && v < picture.height;
    return inside ? picture.data[Math.floor(v) * picture.width + Math.floor(u)] : 90;
  };
  const data = new Uint8Array(WIDTH * HEIGHT);
  for (let row = 0; row < HEIGHT; row++) {
    for (let column = 0; column < WIDTH; column++) {
      let sum = 2;
      for (let ray = 0; ray < 4; ray++)
        sum += greyAt(column + (ray + 0.5) / 4, row + (((3 * ray + 1) % 4) + 0.5) / 4);
      data[row * WIDTH + column] = sum / 4;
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
