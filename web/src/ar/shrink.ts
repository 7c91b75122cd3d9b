/**
 * Draws images smaller, without aliasing. Firefox has no `imageSmoothingQuality`, and WebKitGTK
 * ignores it: both read two pixels each way. That is all of them down to half the size, so this
 * halves an image until one such step is left.
 */
export class Shrinker {
  private readonly steps: OffscreenCanvasRenderingContext2D[] = [];

  shrink(bitmap: ImageBitmap, width: number, height: number): ImageData {
    const halvings = Math.max(Math.ceil(Math.log2(bitmap.width / width)) - 1, 0);
    let image: ImageBitmap | OffscreenCanvas = bitmap;
    for (let step = halvings; step >= 0; step--) {
      const context = (this.steps[step] ??= new OffscreenCanvas(1, 1).getContext("2d", {
        willReadFrequently: true,
      }) as OffscreenCanvasRenderingContext2D);
      const { canvas } = context;
      if (canvas.width !== width << step || canvas.height !== height << step) {
        Object.assign(canvas, { width: width << step, height: height << step });
      }
      context.globalCompositeOperation = "copy";
      context.drawImage(image, 0, 0, canvas.width, canvas.height);
      image = canvas;
    }
    return this.steps[0].getImageData(0, 0, width, height);
  }
}
