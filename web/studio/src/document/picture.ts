// The picture that AR looks for.

import { element } from "../shell/dom.js";
import type { Bundle } from "./document.js";
import { memo } from "./memo.js";

const LONGEST_SIDE = 1600;

export const pictureOf = memo(async ({ name, inputs, files }: Bundle) => {
  const type = /\.svg$/i.test(name) ? "image/svg+xml" : "";
  const src = URL.createObjectURL(new Blob([files[inputs[0]] as BlobPart], { type }));
  const image = element("img", { src });
  try {
    await image.decode();
  } catch {
    throw new Error(`${name}: this browser cannot decode it. Save the picture as PNG or JPEG.`);
  } finally {
    URL.revokeObjectURL(src);
  }
  const fitting = LONGEST_SIDE / Math.max(image.width, image.height);
  const scale = type ? fitting : Math.min(fitting, 1);
  const canvas = element("canvas", { width: scale * image.width, height: scale * image.height });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
});

/** Throws if it cannot be tracked, and says why. */
export async function checkPicture(bundle: Bundle): Promise<void> {
  const [canvas, { PictureTracker }] = await Promise.all([
    pictureOf(bundle),
    import("tarsus-motion/ar"),
  ]);
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const tracker = await PictureTracker.create();
  try {
    tracker.add(pen.getImageData(0, 0, canvas.width, canvas.height));
  } catch (error) {
    throw new Error(`${bundle.name}: ${(error as Error).message}`);
  } finally {
    tracker.dispose();
  }
}
