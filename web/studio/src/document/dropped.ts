// Files and folders that are dropped or picked, as bytes under their paths.

import type { Files } from "tarsus-motion/compressor";
import { byteSize } from "../shell/format.js";

/** A file with its path from the folder that was given. */
export type Dropped = [path: string, file: File][];

const MOST_FILES = 5000;
const MOST_BYTES = 800e6;

const isHidden = (path: string) => /(^|\/)(\.|__MACOSX\/)/.test(path);

function checkCount(count: number): void {
  if (count > MOST_FILES)
    throw new Error(`That is more than ${MOST_FILES} files. Open a folder further in.`);
}

export function picked(files: FileList): Dropped {
  return Array.from(files, (file) => [file.webkitRelativePath || file.name, file]);
}

async function collect(entry: FileSystemEntry, found: Dropped): Promise<void> {
  if (isHidden(entry.name)) return;
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return checkCount(found.push([entry.fullPath.slice(1), file]));
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (some.length === 0) return;
    for (const inner of some) await collect(inner, found);
  }
}

/** Call it during the event, after which the browser empties the transfer. */
export async function droppedIn({ items, files }: DataTransfer): Promise<Dropped> {
  const entries = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return picked(files);
  const found: Dropped = [];
  for (const entry of entries) await collect(entry, found);
  return found;
}

/** Sorted by their paths. */
export async function bytesOf(dropped: Dropped): Promise<Files> {
  const kept = dropped.filter(([path]) => dropped.length === 1 || !isHidden(path));
  checkCount(kept.length);
  const size = kept.reduce((sum, [, file]) => sum + file.size, 0);
  if (size > MOST_BYTES) {
    const most = byteSize(MOST_BYTES);
    throw new Error(`That is ${byteSize(size)}, and a page holds ${most}. Open fewer files.`);
  }
  const read = kept
    .toSorted(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())] as const);
  return Object.fromEntries(await Promise.all(read));
}
