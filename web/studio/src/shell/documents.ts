// Files that are dropped, picked, or named to `tarsus studio`.

export interface Document {
  name: string;
  /** Motion; a robot in TOML; or a robot link by link, in JSON. */
  kind: "clips" | "design" | "links";
  bytes: Uint8Array;
  unit?: number;
  notes?: string[];
}

const NATIVE_ONLY = /\.(dae|ozz|urdf|xacro)$/i;

export function throughTheProgram(name: string): string {
  return `Open it with the program instead:\ntarsus studio "${name}"`;
}

function dataUri(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([file], { type: "application/octet-stream" }));
  });
}

/** The reader in the page has no folder to look in, so buffers that came along go inside. */
async function withBuffers(gltf: File, files: File[]): Promise<Blob> {
  let json: { buffers?: { uri?: unknown }[] };
  try {
    json = JSON.parse(await gltf.text()) as typeof json;
    if (!Array.isArray(json.buffers)) return gltf;
  } catch {
    return gltf; // The reader says where the fault is.
  }
  for (const buffer of json.buffers) {
    if (typeof buffer?.uri !== "string" || buffer.uri.startsWith("data:")) continue;
    const wanted = buffer.uri.split("/").at(-1);
    const file = files.find(({ name }) => name === wanted || encodeURI(name) === wanted);
    if (!file) throw new Error(`${gltf.name} keeps its data in ${wanted}. Drop both together.`);
    buffer.uri = await dataUri(file);
  }
  return new Blob([JSON.stringify(json)]);
}

export async function documentOf(files: File[]): Promise<Document> {
  const file =
    files.find(({ name }) => !/\.(bin|png|jpe?g|tga|bmp|webp|ktx2)$/i.test(name)) ?? files[0];
  const { name } = file;
  if (NATIVE_ONLY.test(name)) {
    throw new Error(`${name}: a browser cannot read this format. ${throughTheProgram(name)}`);
  }
  const whole = /\.gltf$/i.test(name) ? await withBuffers(file, files) : file;
  const bytes = new Uint8Array(await whole.arrayBuffer());
  return { name, kind: /\.toml$/i.test(name) ? "design" : "clips", bytes };
}

/** On a static host, opened.json holds null. */
export async function servedDocument(): Promise<Document | undefined> {
  const about = (await (await fetch("opened.json")).json()) as Omit<Document, "bytes"> | null;
  if (!about) return undefined;
  return { ...about, bytes: new Uint8Array(await (await fetch("opened")).arrayBuffer()) };
}

export function onDrop(veil: HTMLElement, take: (files: File[]) => void): void {
  addEventListener("dragover", (event) => {
    event.preventDefault();
    veil.hidden = !event.dataTransfer?.types.includes("Files");
  });
  addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    event.preventDefault();
    veil.hidden = true;
    if (event.dataTransfer?.files.length) take([...event.dataTransfer.files]);
  });
}
