import { TarsusError } from "../error.js";

/** Which way the camera faces, or `getUserMedia`'s own constraints, such as a `deviceId`. */
export type CameraChoice = "environment" | "user" | MediaTrackConstraints;

const MESSAGES = {
  insecure: "The camera needs a secure page. Open this one over HTTPS, or on localhost.",
  refused: "The camera was refused. Allow it in this site's settings, then reload the page.",
  missing: "No suitable camera was found.",
  busy: "The camera could not be started. Close any other app or tab that is using it.",
  ended: "The camera has stopped. It may have been unplugged, or its permission withdrawn.",
};

/** Its message is fit to show to the page's visitor. */
export class CameraError extends TarsusError {
  constructor(readonly reason: keyof typeof MESSAGES) {
    super("io", MESSAGES[reason]);
  }
}

/** Why no camera can be had, as far as that is known without asking for one. */
export function cameraFault(): CameraError | undefined {
  if (!isSecureContext) return new CameraError("insecure");
  return navigator.mediaDevices ? undefined : new CameraError("missing");
}

export async function openCamera(choice: CameraChoice): Promise<MediaStream> {
  const fault = cameraFault();
  if (fault) throw fault;
  const wishes = typeof choice === "string" ? { facingMode: choice } : choice;
  try {
    return await navigator.mediaDevices.getUserMedia({
      video: { width: 1280, height: 720, ...wishes },
    });
  } catch (error) {
    const { name } = error as Error;
    if (/NotAllowed|Security/.test(name)) throw new CameraError("refused");
    throw new CameraError(/NotFound|Overconstrained|NotSupported/.test(name) ? "missing" : "busy");
  }
}

/** The camera after the one with `deviceId`, going round. */
export async function cameraAfter(deviceId: string | undefined): Promise<CameraChoice> {
  const devices = await navigator.mediaDevices.enumerateDevices();
  const ids = devices.filter(({ kind }) => kind === "videoinput").map((device) => device.deviceId);
  if (ids.length === 0) throw new CameraError("missing");
  return { deviceId: { exact: ids[(ids.indexOf(deviceId ?? "") + 1) % ids.length] } };
}
