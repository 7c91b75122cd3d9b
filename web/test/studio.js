// What the tests of the studio's pages share: a browser, the program, and a user's few moves.

import { Buffer } from "node:buffer";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after } from "node:test";
import { PNG } from "pngjs";
import { launchBrowser, startStudio, visit } from "./browser.js";
import { golden, tarsus } from "./files.js";

const folder = mkdtempSync(join(tmpdir(), "tarsus-studio-"));
export const inFolder = (name) => join(folder, name);
export const [browser, studio] = await Promise.all([
  launchBrowser("--use-fake-device-for-media-stream"),
  startStudio(),
]);
after(async () => {
  await browser.close();
  studio.stop();
  rmSync(folder, { recursive: true });
});

export const mannequin = golden("characters/mannequin.tarsus");

export function written(name, content) {
  writeFileSync(inFolder(name), content);
  return inFolder(name);
}

export function converted(name, ...words) {
  tarsus("convert", mannequin, ...words, "-o", inFolder(name));
  return inFolder(name);
}

/** The mannequin with one material, whose texture is red all over. */
export function redMannequin(name, ...words) {
  const gltf = JSON.parse(readFileSync(converted("plain.gltf", ...words), "utf8"));
  const png = new PNG({ width: 2, height: 2 });
  png.data.fill(Buffer.from([255, 0, 0, 255]));
  gltf.images = [{ uri: "textures/red.png" }];
  gltf.textures = [{ source: 0 }];
  gltf.materials = [
    { pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } },
  ];
  for (const primitive of gltf.meshes.flatMap(({ primitives }) => primitives)) {
    const { attributes } = primitive;
    const { bufferView, count } = gltf.accessors[attributes.POSITION];
    const uv = { bufferView, count, componentType: 5126, type: "VEC2" };
    attributes.TEXCOORD_0 = gltf.accessors.push(uv) - 1;
    primitive.material = 0;
  }
  return [written(name, JSON.stringify(gltf)), written("red.png", PNG.sync.write(png))];
}

export const json = (...words) => JSON.parse(tarsus(...words, "--json"));
export const figure = (page, name) => page.getByLabel(name, { exact: true });
export const shows = (page, name, text) => figure(page, name).filter({ hasText: text }).waitFor();
export const alertOf = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Until the page has caught up with its document. */
export async function settled(page) {
  await page.locator("#panel > *").first().waitFor();
  await page.locator("progress").waitFor({ state: "hidden" });
}

/** The studio at an address such as "#robot", or else at a whole one. */
export async function studioAt(context, address = "", options = {}) {
  const url = address.startsWith("http") ? address : studio.url + address;
  const page = await visit(context, browser, url, options);
  await settled(page);
  return page;
}

/** A studio of its own, which was started with these words. */
export async function studioWith(context, words, hash = "") {
  const served = await startStudio(...words);
  context.after(served.stop);
  return studioAt(context, served.url + hash);
}

export async function goTo(page, name) {
  await page.getByRole("link", { name, exact: true }).click();
  await page.locator(`body[data-page=${name.toLowerCase()}]`).waitFor();
  await settled(page);
}

export async function reload(page) {
  await page.reload();
  await settled(page);
}

export async function open(page, ...paths) {
  await page.locator("#file").setInputFiles(paths);
  await settled(page);
}

/** Lets files go over an element, as from a file manager. */
export async function dropOn(target, ...paths) {
  const files = paths.map((path) => [basename(path), [...readFileSync(path)]]);
  const dataTransfer = await target.evaluateHandle((_, given) => {
    const { DataTransfer, File } = globalThis;
    const transfer = new DataTransfer();
    for (const [name, bytes] of given) transfer.items.add(new File([Uint8Array.from(bytes)], name));
    return transfer;
  }, files);
  await target.dispatchEvent("drop", { dataTransfer });
  await settled(target.page());
}

export async function type(page, label, value) {
  await figure(page, `${label}, typed`).fill(String(value));
  await page.keyboard.press("Enter");
}

export const typed = (page, label) => figure(page, `${label}, typed`).inputValue();

export async function saved(page, button, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  await download.saveAs(inFolder(name));
  return inFolder(name);
}

/** Presses the button, and returns whether the page said that it saved nothing, and did not. */
export async function refusesToSave(page, button, why) {
  let downloads = 0;
  page.on("download", () => downloads++);
  await press(page, button);
  await alertOf(page, new RegExp(`Nothing was saved.*${why}`, "s"));
  return downloads === 0;
}
