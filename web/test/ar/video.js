import { Buffer } from "node:buffer";
import { collage, film, HEAD, HEIGHT, project, RING_RADIUS, sway, WIDTH } from "./scene.js";

const FRAMES = 30;

/**
 * A Y4M file, which Chromium can play as its camera, of a swaying picture. Each frame has a green
 * ring round the place where the figure's head belongs, so any screenshot holds its own truth.
 * The lens's centre is so many pixels `right` of the frame's, and `down` from it.
 */
export function swayingVideo([right, down] = [0, 0]) {
  const picture = collage(1);
  const parts = [`YUV4MPEG2 W${WIDTH} H${HEIGHT} F15:1 Ip A1:1 C420jpeg\n`];
  for (let frame = 0; frame < FRAMES; frame++) {
    const pose = sway(frame / FRAMES);
    const [x, y] = project(pose, HEAD).map((value, axis) => value + (axis ? down : right));
    const chroma = new Uint8Array((WIDTH * HEIGHT) / 4).map((_, i) => {
      const distance = Math.hypot(
        2 * (i % (WIDTH / 2)) + 1 - x,
        2 * Math.floor(i / (WIDTH / 2)) + 1 - y,
      );
      return 128 - 30 * Math.max(0, Math.min(1, 2 - Math.abs(distance - RING_RADIUS) / 2));
    });
    // Only plain table goes round an edge.
    const luma = film(picture, pose).data.map((_, i, all) =>
      all.at((i - right - down * WIDTH) % all.length),
    );
    parts.push("FRAME\n", luma, chroma, chroma);
  }
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}
