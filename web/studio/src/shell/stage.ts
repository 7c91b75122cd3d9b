import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { colour } from "./dom.js";

const TILES = 80;
const step = new THREE.Vector3();

/** Without a graphics card, smooth edges and a sharp floor cost several times the rest. */
const hasGpu = ((): boolean => {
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

/** Frees the geometry and the materials of everything below it, and takes it out of its scene. */
export function discard(root: THREE.Object3D): void {
  root.removeFromParent().traverse((object) => {
    const { geometry, material } = object as Partial<THREE.Mesh>;
    for (const part of [geometry, material].flat()) part?.dispose();
    (object as Partial<THREE.SkinnedMesh>).skeleton?.dispose();
  });
}

/** A lit floor without end, and a camera that orbits what it follows. +y is up. */
export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(35);
  readonly renderer = new THREE.WebGLRenderer({ antialias: hasGpu });
  readonly controls = new OrbitControls(this.camera, this.renderer.domElement);
  readonly floor: THREE.Mesh<THREE.PlaneGeometry, THREE.MeshLambertMaterial>;
  private readonly sun = new THREE.DirectionalLight("#fff3e0", 2.4);
  private readonly fog = new THREE.Fog(colour("back"));
  private readonly resizing: ResizeObserver;
  private size = 1;
  private tile = 1;

  /** `frame` is told the seconds since the last, before each is drawn. */
  constructor(parent: HTMLElement, frame: (seconds: number) => void) {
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

    parent.append(renderer.domElement);
    this.resizing = new ResizeObserver(() => this.fit(parent));
    this.resizing.observe(parent);
    this.fit(parent);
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
    const distance = (2.3 * size) / Math.min(1, this.camera.aspect);
    this.size = size;
    this.controls.target.copy(centre);
    this.camera.position.copy(from).setLength(distance).add(centre);
    this.controls.minDistance = size / 20;
    this.controls.maxDistance = 6 * distance;
    this.tile = 10 ** Math.round(Math.log10(size / 3));
    const half = 1.5 * size;
    const box = { left: -half, right: half, top: half, bottom: -half, far: 10 * size, near: size };
    Object.assign(this.sun.shadow.camera, box).updateProjectionMatrix();
    this.sun.shadow.normalBias = size / 150;
  }

  /** Carries the camera along the floor, `fraction` of the way to a point. */
  follow(point: THREE.Vector3, fraction = 1): void {
    step.subVectors(point, this.controls.target).setY(0).multiplyScalar(fraction);
    this.controls.target.add(step);
    this.camera.position.add(step);
  }

  close(): void {
    this.resizing.disconnect();
    this.controls.dispose();
    this.renderer.setAnimationLoop(null);
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }

  private fit({ clientWidth, clientHeight }: HTMLElement): void {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / Math.max(clientHeight, 1);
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
    this.sun.position.set(1.5, 4, 2.5).multiplyScalar(size).add(target);
    this.renderer.render(this.scene, camera);
  }
}
