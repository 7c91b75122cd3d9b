import type { ClipReport } from "tarsus-motion/compressor";

export function millimetres(metres: number): string {
  return `${Number((metres * 1000).toPrecision(metres < 1e-4 ? 2 : 3))} mm`;
}

export function boundOf({ errorBound, isLoosened }: ClipReport): string {
  const reason = isLoosened ? ", the finest that single precision holds" : "";
  return `verified within ${millimetres(errorBound)}${reason}`;
}

export function byteSize(bytes: number): string {
  const [unit, size] = bytes < 1e3 ? ["B", 1] : bytes < 999.5e3 ? ["kB", 1e3] : ["MB", 1e6];
  return `${Number((bytes / size).toPrecision(3))} ${unit}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function stemOf(fileName: string): string {
  return fileName.replace(/\.[^. ]*$/, "");
}
