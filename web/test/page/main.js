// What the test asks of a page that uses the installed package.

import * as runtime from "tarsus-motion";
import * as robots from "tarsus-motion/robots";
import { Crowd, Mixer } from "tarsus-motion/three";
import * as THREE from "three";
import { gaitHash, samplingHash, scriptHash } from "./hashes.js";

const { Archive, Graph, Pose } = runtime;
const SIZE = 192;

/** A skinned column of the mannequin's height, and a rigid hat. */
function makeModel(archive) {
  const locals = new Pose(archive).toLocals();
  const model = new THREE.Group();
  const bones = archive.joints.map(({ name }) => Object.assign(new THREE.Bone(), { name }));
  bones.forEach((bone, i) => {
    bone.position.fromArray(locals, 10 * i);
    (bones[archive.joints[i].parent] ?? model).add(bone);
  });
  model.updateMatrixWorld(true);

  const geometry = new THREE.CylinderGeometry(0.2, 0.2, 1.6, 16, 24).translate(0, 0.8, 0);
  const { position } = geometry.attributes;
  const [indices, weights] = [[], []];
  for (let i = 0; i < position.count; i++) {
    const shin = THREE.MathUtils.clamp(1 - position.getY(i), 0, 1);
    indices.push(2, position.getX(i) > 0 ? 12 : 16, 0, 0);
    weights.push(1 - shin, shin, 0, 0);
  }
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(indices, 4));
  geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(weights, 4));
  const body = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial({ roughness: 0.4 }));
  body.bind(new THREE.Skeleton(bones));
  const hat = new THREE.Mesh(new THREE.ConeGeometry(0.3, 0.4), new THREE.MeshPhongMaterial());
  bones[7].add(hat.translateY(-0.2).rotateX(1));
  body.castShadow = hat.castShadow = true;
  body.frustumCulled = false;
  return model.add(body);
}

function render(object) {
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(SIZE, SIZE);
  renderer.shadowMap.enabled = true;
  const camera = new THREE.PerspectiveCamera(45).translateZ(4.5).translateY(2);
  camera.lookAt(0, 0.7, 0);
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(9, 9),
    new THREE.MeshLambertMaterial({ color: "gray" }),
  );
  const sun = new THREE.DirectionalLight("white", 2).translateX(2).translateY(3).translateZ(2);
  const lamp = new THREE.PointLight("white", 9).translateX(-2).translateY(2);
  floor.receiveShadow = sun.castShadow = lamp.castShadow = true;
  renderer.render(new THREE.Scene().add(floor.rotateX(-Math.PI / 2), sun, lamp, object), camera);
  const pixels = new Uint8Array(4 * SIZE * SIZE);
  const gl = renderer.getContext();
  gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return { pixels, calls: renderer.info.render.calls };
}

const differing = (a, b) => a.pixels.filter((value, i) => Math.abs(value - b.pixels[i]) > 8).length;

window.drawBoth = async () => {
  const archive = await Archive.open("mannequin.tarsus");
  const graph = new Graph(archive, { state: { clip: "run", root_motion: false } });
  const crowd = new Crowd(makeModel(archive), graph, { capacity: 400 });
  for (let i = 0; i < 399; i++)
    crowd
      .addFigure()
      .place(0, -50, 0)
      .skip(i / 100);
  crowd.tint(crowd.addFigure().place(0.5, 0, -0.5, -1), "orange");
  crowd.update(0.15);

  const model = makeModel(archive).translateX(0.5).translateZ(-0.5).rotateY(-1);
  model.traverse((object) => object.material?.color.set("orange"));
  const mixer = new Mixer(model, archive);
  const atRest = render(model);
  mixer.clipAction("run").play();
  mixer.update(0.15);
  const [ours, theirs] = [render(crowd), render(model)];
  return {
    apart: differing(ours, theirs),
    moved: differing(atRest, theirs),
    calls: [ours.calls, theirs.calls],
  };
};

window.hashes = async ({ sampling, script, gaits }) => {
  const all = [];
  for (const { name, frameTimes } of sampling)
    all.push(samplingHash(runtime, await Archive.open(name), frameTimes));
  const graph = new Graph(await Archive.open("mannequin.tarsus"), script.graph);
  all.push(scriptHash(runtime, graph, script.inputs, 600));
  for (const run of gaits) all.push(await gaitHash(robots, run));
  return all;
};
