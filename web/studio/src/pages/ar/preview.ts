import * as THREE from "three";
import { discard } from "../../shell/stage.js";

/** A made-up camera that drifts over the picture. The tracker is given only its pixels. */
export class Preview {
  private readonly renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
  private readonly scene = new THREE.Scene();
  private readonly camera = new THREE.PerspectiveCamera(42, 4 / 3, 0.1, 20);
  private readonly map: THREE.Texture;
  private readonly reach: number;
  private time = 0;

  constructor(picture: HTMLCanvasElement) {
    const depth = picture.height / picture.width;
    this.reach = 1.45 * Math.max(1, depth);
    this.map = Object.assign(new THREE.CanvasTexture(picture), {
      anisotropy: 4,
      colorSpace: THREE.SRGBColorSpace,
    });
    const print = new THREE.PlaneGeometry(1, depth).rotateX(-Math.PI / 2);
    this.scene.add(new THREE.Mesh(print, new THREE.MeshBasicMaterial({ map: this.map })));
    this.scene.background = new THREE.Color("#3b3530");
    this.renderer.setSize(960, 720, false);
    this.advance(0);
  }

  get canvas(): HTMLCanvasElement {
    return this.renderer.domElement;
  }

  advance(seconds: number): void {
    const time = (this.time += seconds);
    const [fromAbove, round] = [
      0.8 + 0.15 * Math.sin(0.37 * time),
      0.2 + 0.5 * Math.sin(0.23 * time),
    ];
    this.camera.position.setFromSphericalCoords(this.reach, fromAbove, round);
    this.camera.lookAt(0.04 * Math.sin(0.5 * time), 0.03, 0);
    this.renderer.render(this.scene, this.camera);
  }

  close(): void {
    discard(this.scene);
    this.map.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}
