// A crowd, and the same characters as three.js's own meshes, under any renderer.

import { Archive, Graph, Pose } from "tarsus-motion";
import { Crowd, Mixer } from "tarsus-motion/three";
import { Crowd as GpuCrowd } from "tarsus-motion/webgpu";
import * as THREE from "three";
import { color, positionLocal, uv, vec3 } from "three/tsl";
import * as GPU from "three/webgpu";

const SIZE = 256;
const PLACES = [
  { x: 1.2, z: -0.5, heading: -1, time: 0.15, tint: "orange", belly: 1 },
  { x: -1, z: 0.3, heading: 2, time: 0.05, tint: "white", belly: 0 },
];

/** A skinned column of the mannequin's height with two morph targets, and a rigid hat. */
function makeModel(archive, Three, skin) {
  const locals = new Pose(archive).toLocals();
  const model = new Three.Group();
  const bones = archive.joints.map(({ name }) => Object.assign(new Three.Bone(), { name }));
  bones.forEach((bone, i) => {
    bone.position.fromArray(locals, 10 * i);
    (bones[archive.joints[i].parent] ?? model).add(bone);
  });
  model.updateMatrixWorld(true);

  const column = (top, bottom) =>
    new Three.CylinderGeometry(top, bottom, 1.6, 16, 24).translate(0, 0.8, 0);
  const geometry = column(0.2, 0.2);
  const { position } = geometry.attributes;
  const [indices, weights] = [[], []];
  for (let i = 0; i < position.count; i++) {
    const shin = Three.MathUtils.clamp(1 - position.getY(i), 0, 1);
    indices.push(2, position.getX(i) > 0 ? 12 : 16, 0, 0);
    weights.push(1 - shin, shin, 0, 0);
  }
  geometry.setAttribute("skinIndex", new Three.Uint16BufferAttribute(indices, 4));
  geometry.setAttribute("skinWeight", new Three.Float32BufferAttribute(weights, 4));
  const targets = { thin: column(0.2, 0.05).attributes, belly: column(0.5, 0.2).attributes };
  for (const kind of ["position", "normal"]) {
    geometry.morphAttributes[kind] = Object.entries(targets).map(([name, all]) =>
      Object.assign(all[kind], { name }),
    );
  }
  const body = new Three.SkinnedMesh(geometry, skin ?? new Three.MeshStandardMaterial());
  body.bind(new Three.Skeleton(bones));
  body.morphTargetInfluences[0] = 0.5;
  const hat = new Three.Mesh(new Three.ConeGeometry(0.3, 0.4), new Three.MeshPhongMaterial());
  bones[7].add(hat.translateY(-0.2).rotateX(1));
  // Mirrored and squashed, as props often are.
  hat.scale.set(-1, 1, 0.4);
  body.castShadow = hat.castShadow = body.receiveShadow = true;
  body.frustumCulled = false;
  return model.add(body);
}

function stripes(tint) {
  const material = new GPU.MeshStandardNodeMaterial();
  material.colorNode = color(tint).mul(vec3(uv().y.mul(20).sin().abs(), 1, 0.3));
  // A SkinnedMesh of r170, which is what this is compared with, does not draw it as later ones do.
  if (Number(GPU.REVISION) > 170)
    material.positionNode = positionLocal.add(vec3(positionLocal.y.mul(0.3), 0, 0));
  return material;
}

function makeCrowd(archive, Type, model, hasNodes) {
  const graph = new Graph(archive, { state: { clip: "run", root_motion: false } });
  const crowd = new Type(model, graph, { capacity: 40 });
  for (let i = PLACES.length; i < 40; i++) crowd.addFigure().place(0, -50, 0);
  for (const { x, z, heading, time, tint, belly } of PLACES) {
    const figure = crowd.addFigure().skip(time).place(x, 0, z, heading);
    crowd.tint(figure, tint);
    crowd.morph(figure, "belly", hasNodes ? 1 : belly);
  }
  return crowd;
}

function makeOneByOne(archive, Three, hasNodes, isPosed) {
  return PLACES.map(({ x, z, heading, time, tint, belly }) => {
    const model = makeModel(archive, Three, hasNodes ? stripes(tint) : undefined);
    model.traverse((object) => object.material?.color.set(tint));
    const mixer = new Mixer(model.translateX(x).translateZ(z).rotateY(heading), archive);
    if (!isPosed) return model;
    // With nodes they are compared under WebGPURenderer, which in r170 gives all the same weights.
    model.getObjectByProperty("isSkinnedMesh", true).morphTargetInfluences[1] = hasNodes
      ? 1
      : belly;
    mixer.clipAction("run").play();
    mixer.update(time);
    return model;
  });
}

/** Leaves the picture in the page's one canvas, and tells how many calls it took. */
window.draw = async ({ backend, subject, hasNodes = false, Type = undefined }) => {
  const archive = await Archive.open("/public/mannequin.tarsus");
  const Three = backend === "classic" ? THREE : GPU;
  const renderer =
    backend === "classic"
      ? new THREE.WebGLRenderer({ preserveDrawingBuffer: true })
      : new GPU.WebGPURenderer({ forceWebGL: backend === "webgl" });
  await renderer.init?.();
  if (backend === "webgpu" && !renderer.backend.isWebGPUBackend) throw new Error("no WebGPU");
  renderer.setSize(SIZE, SIZE);
  renderer.setClearColor("black", 1);
  renderer.shadowMap.enabled = true;
  document.body.replaceChildren(renderer.domElement);

  const camera = new Three.PerspectiveCamera(45).translateZ(4.5).translateY(2);
  camera.lookAt(0, 0.7, 0);
  const gray = new Three.MeshLambertMaterial({ color: "gray" });
  const floor = new Three.Mesh(new Three.PlaneGeometry(9, 9), gray).rotateX(-Math.PI / 2);
  const sun = new Three.DirectionalLight("white", 2).translateX(3).translateY(3).translateZ(-0.5);
  const lamp = new Three.PointLight("white", 9).translateX(-2).translateY(2);
  floor.receiveShadow = sun.castShadow = true;
  // WebGPURenderer has had shadows of point lights only since r171.
  lamp.castShadow = Number(Three.REVISION) > 170;
  lamp.shadow.bias = -0.005;
  sun.shadow.bias = -0.0002;
  const scene = new Three.Scene().add(floor, sun, lamp);
  if (subject === "crowd") {
    const model = makeModel(archive, Three, hasNodes ? stripes("white") : undefined);
    const isClassic = Type ? Type === "three" : backend === "classic";
    const crowd = makeCrowd(archive, isClassic ? Crowd : GpuCrowd, model, hasNodes);
    scene.add(crowd);
    // With none in view, then two, then all 40.
    for (const viewer of [new Three.PerspectiveCamera().translateZ(-99), camera, undefined]) {
      crowd.update(0, viewer);
      renderer.info.reset();
      renderer.render(scene, camera);
      await new Promise(window.requestAnimationFrame);
    }
  } else {
    scene.add(...makeOneByOne(archive, Three, hasNodes, subject === "meshes"));
  }
  renderer.info.reset();
  renderer.render(scene, camera);
  const calls = renderer.info.render.drawCalls ?? renderer.info.render.calls;
  return { calls, png: renderer.domElement.toDataURL() };
};
