// The printable picture: terrazzo, which has corners of every size and repeats nowhere. It uses no
// font, so that one device can print it and another know it.

const [WIDTH, HEIGHT] = [1600, 1200];
const PAPER = "#f1ebdd";
const NAVY = "#14243a";
const CHIPS = [NAVY, NAVY, "#1f5f78", "#2f8f9d", "#7cc4bd", "#c8553d", "#8a93a3"];
const LETTERS =
  "M0 0H50M25 0V60 M62 60L87 0L112 60M71 42H103 M134 60V0H156A17 17 0 0 1 156 34H134M156 34L176 60" +
  "M236 0H212A15 15 0 0 0 212 30H224A15 15 0 0 1 224 60H198 M264 0V38A22 22 0 0 0 308 38V0" +
  "M372 0H348A15 15 0 0 0 348 30H360A15 15 0 0 1 360 60H334";

function drawChips(pen: CanvasRenderingContext2D): void {
  let seed = 8;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const placed: number[][] = [];
  for (let attempt = 1; attempt <= 3000; attempt++) {
    const [x, y, radius] = [WIDTH * random(), HEIGHT * random(), 190 / attempt ** 0.29];
    if (placed.some(([u, v, other]) => (x - u) ** 2 + (y - v) ** 2 < (0.8 * (radius + other)) ** 2))
      continue;
    placed.push([x, y, radius]);
    const [corners, start] = [3 + Math.floor(3.5 * random()), 7 * random()];
    pen.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = start + (2 * Math.PI * (corner + 0.5 * random())) / corners;
      const reach = radius * (0.75 + 0.3 * random());
      pen.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
    }
    pen.fillStyle = CHIPS[Math.floor(CHIPS.length * random())];
    pen.fill();
  }
}

export function drawCard(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = PAPER;
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  drawChips(pen);
  pen.translate(110, HEIGHT - 160);
  pen.fillStyle = NAVY;
  pen.beginPath();
  pen.roundRect(-45, -35, 462, 130, 24);
  pen.fill();
  Object.assign(pen, { strokeStyle: PAPER, lineWidth: 12, lineCap: "round", lineJoin: "round" });
  pen.stroke(new Path2D(LETTERS));
  return canvas;
}
