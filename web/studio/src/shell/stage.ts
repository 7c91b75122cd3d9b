import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { colour } from "./dom.js";

const TILES = 80;
/** By how much what is followed may outgrow the view, and leave its middle in height. */
const [MOST_GROWTH, FREE_HEIGHT] = [1.15, 0.1];
/** Radians round and down, and a factor of the distance. */
const VIEW_KEYS: Record<string, readonly number[] | undefined> = {
  j: [-0.2, 0, 1],
  l: [0.2, 0, 1],
  i: [0, -0.1, 1],
  k: [0, 0.1, 1],
  "+": [0, 0, 0.85],
  "=": [0, 0, 0.85],
  "-": [0, 0, 1 / 0.85],
};
const step = new THREE.Vector3();

/** Without a graphics card, smooth edges and a sharp floor cost several times the rest. */
export const hasGpu = ((): boolean => {
  const gl = document.createElement("canvas").getContext("webgl2");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = info ? String(gl?.getParameter(info.UNMASKED_RENDERER_WEBGL)) : "";
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return !/swiftshader|llvmpipe|basic render/i.test(name);
})();

/** Squares of one unit each, for a surface whose texture coordinates are in such units. */
export function gridTexture(): THREE.Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = "#3a4554";
  pen.fillRect(0, 0, 128, 128);
  pen.fillStyle = "#252d38";
  pen.fillRect(1, 1, 126, 126);
  return Object.assign(new THREE.CanvasTexture(canvas), {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    anisotropy: hasGpu ? 8 : 1,
    colorSpace: THREE.SRGBColorSpace,
  });
}

/** Frees what the GPU holds of everything below it, and takes it out of its scene. */
export function discard(root: THREE.Object3D): void {
  root.removeFromParent().traverse((object) => {
    const { geometry, material = [] } = object as Partial<THREE.Mesh>;
    for (const one of [material].flat()) {
      for (const part of [one, ...Object.values(one).filter((map) => map instanceof THREE.Texture)])
        part.dispose();
    }
    geometry?.dispose();
    (object as Partial<THREE.SkinnedMesh>).skeleton?.dispose();
  });
}

export function createRenderer(options: THREE.WebGLRendererParameters): THREE.WebGLRenderer {
  try {
    return new THREE.WebGLRenderer(options);
  } catch {
    throw new Error("This browser has no WebGL 2. Turn on its graphics acceleration, and reload.");
  }
}

/** A lit floor without end, and a camera that orbits what it follows. +y is up. */
export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(35);
  readonly renderer = createRenderer({ antialias: hasGpu });
  readonly controls = new OrbitControls(this.camera, this.renderer.domElement);
  readonly floor: THREE.Mesh<THREE.PlaneGeometry, THREE.MeshLambertMaterial>;
  private readonly sun = new THREE.DirectionalLight("#fff3e0", 2.4);
  private readonly fog = new THREE.Fog(colour("back"));
  /** Over the shoulder of the first view. */
  private readonly toSun = new THREE.Vector3();
  private size = 1;
  private tile = 1;

  /** `frame` is told the seconds since the last, before each is drawn, until the signal ends it all. */
  constructor(parent: HTMLElement, signal: AbortSignal, frame: (seconds: number) => void) {
    const { renderer, scene, sun } = this;
    const map = gridTexture();
    map.repeat.set(TILES, TILES);
    this.floor = new THREE.Mesh(
      new THREE.PlaneGeometry(TILES, TILES).rotateX(-Math.PI / 2),
      new THREE.MeshLambertMaterial({ map }),
    );
    renderer.shadowMap.enabled = this.floor.receiveShadow = sun.castShadow = true;
    sun.shadow.mapSize.setScalar(hasGpu ? 2048 : 512);
    Object.assign(scene, { background: this.fog.color, fog: this.fog });
    scene.add(this.floor, sun, sun.target, new THREE.HemisphereLight("#cfe0ff", "#4a4238", 1.5));
    this.controls.enableDamping = true;
    this.controls.maxPolarAngle = 0.52 * Math.PI;

    const ariaLabel = "The view. I, J, K and L turn it, and + and − zoom.";
    parent.append(Object.assign(renderer.domElement, { tabIndex: 0, role: "img", ariaLabel }));
    renderer.domElement.onkeydown = (event) => this.turnView(event);
    const resizing = new ResizeObserver(() => this.fit(parent));
    resizing.observe(parent);
    this.fit(parent);
    signal.addEventListener("abort", () => {
      resizing.disconnect();
      this.close();
    });
    let last: number | undefined;
    renderer.setAnimationLoop((now) => {
      // A tab that was hidden goes on from where it was.
      frame(Math.min((now - (last ?? now)) / 1000, 0.1));
      last = now;
      this.draw();
    });
  }

  /** Looks at something about `size` metres across, from that direction. */
  look(centre: THREE.Vector3, size: number, from = new THREE.Vector3(0.55, 0.28, 0.8)): void {
    this.size = size;
    this.controls.target.copy(centre);
    this.camera.position.copy(from).setLength(this.usualDistance).add(centre);
    this.toSun.setFromSphericalCoords(5, 0.6, Math.atan2(from.x, from.z) + 0.3);
    this.resize(size);
  }

  /** Moves the camera in or out, for something that now has this size. */
  resize(size: number): void {
    this.dolly(size / this.size);
    this.size = size;
    this.controls.minDistance = size / 20;
    this.controls.maxDistance = 6 * this.usualDistance;
    this.tile = 10 ** Math.round(Math.log10(size / 3));
    const half = 1.5 * size;
    const box = { left: -half, right: half, top: half, bottom: -half, far: 10 * size, near: size };
    Object.assign(this.sun.shadow.camera, box).updateProjectionMatrix();
    this.sun.shadow.normalBias = size / 150;
  }

  /** Carries the camera after something that moves, and draws it back if that spreads out. */
  follow(bounds: THREE.Box3, seconds: number): void {
    if (bounds.isEmpty()) return;
    const pursuit = 1 - Math.exp(-5 * seconds);
    const excess = Math.max(...bounds.getSize(step)) / MOST_GROWTH - this.size;
    if (excess > 0.01 * this.size) this.resize(this.size + pursuit * excess);
    bounds.getCenter(step).sub(this.controls.target);
    // So that it does not bob with each step.
    step.y = Math.sign(step.y) * Math.max(Math.abs(step.y) - FREE_HEIGHT * this.size, 0);
    // After a jump in time or the end of a loop, the camera jumps too.
    step.multiplyScalar(step.length() > this.size ? 1 : pursuit);
    this.controls.target.add(step);
    this.camera.position.add(step);
  }

  private get usualDistance(): number {
    return (2.3 * this.size) / Math.min(1, this.camera.aspect);
  }

  private dolly(factor: number): void {
    const { target } = this.controls;
    this.camera.position.sub(target).multiplyScalar(factor).add(target);
  }

  private turnView({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    const [round, down, factor] = VIEW_KEYS[key.toLowerCase()] ?? [];
    if (factor === undefined || ctrlKey || metaKey) return;
    const { target } = this.controls;
    const from = new THREE.Spherical().setFromVector3(this.camera.position.sub(target));
    from.set(from.radius * factor, from.phi + down, from.theta + round).makeSafe();
    this.camera.position.setFromSpherical(from).add(target);
  }

  private close(): void {
    discard(this.scene);
    this.controls.dispose();
    this.renderer.setAnimationLoop(null);
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private fit({ clientWidth, clientHeight }: HTMLElement): void {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    const before = this.usualDistance;
    this.camera.aspect = Math.max(clientWidth, 1) / Math.max(clientHeight, 1);
    this.dolly(this.usualDistance / before);
  }

  private draw(): void {
    const { camera, floor, fog, size, tile } = this;
    const { target } = this.controls;
    this.controls.update();
    const distance = camera.position.distanceTo(target);
    fog.near = distance + size;
    fog.far = 2 * distance + 5 * size;
    Object.assign(camera, { near: distance / 50, far: fog.far }).updateProjectionMatrix();
    // The floor moves by whole squares, so it seems to stay.
    const scale = tile * Math.ceil((2.5 * fog.far) / (tile * TILES));
    floor.scale.setScalar(scale);
    floor.material.map?.repeat.setScalar((TILES * scale) / tile);
    floor.position.x = Math.round(target.x / tile) * tile;
    floor.position.z = Math.round(target.z / tile) * tile;
    this.sun.target.position.copy(target);
    this.sun.position.copy(this.toSun).multiplyScalar(size).add(target);
    this.renderer.render(this.scene, camera);
  }
}
