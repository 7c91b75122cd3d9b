import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from base64 import b64decode

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import tarsus
from tarsus import batch
from tarsus.batch._spread import spread

COUNT = 24


@pytest.fixture(scope="module")
def takes(tmp_path_factory, mannequin):
    """Walks and runs in centimetres; one giant, one with a leading pose, and one broken file."""
    folder = tmp_path_factory.mktemp("takes")
    bare = tarsus.Scene.from_joints(mannequin.joints, mannequin.parents, mannequin.offsets)

    def take(name, rate):
        clip = mannequin.clip(name)
        return bare.with_clip(name, rate, clip.rotations(), clip.translations())

    for i in range(COUNT - 3):
        (folder / f"actor{i % 3}").mkdir(exist_ok=True)
        take(["walk", "run"][i % 2], 30 + i).save(folder / f"actor{i % 3}/{i}.bvh")
    take("walk", 30).edit(scale=2.54).save(folder / "giant.bvh")
    turns = mannequin.clip("idle").rotations()
    turns[0] = [0, 0, np.sqrt(0.5), np.sqrt(0.5)]
    bare.with_clip("idle", 30, turns).save(folder / "posed.bvh")
    (folder / "=broken.BVH").write_text("HIERARCHY\nROOT")
    return folder


def contents(folder):
    files = [path for path in folder.rglob("[!.]*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def serial(takes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    return batch.compress(takes, folder, workers=1), folder


def test_one_unit_serves_all_and_odd_files_are_named(serial):
    results, folder = serial
    assert results.unit == 0.01
    assert {row.source: row.flags for row in results.flagged} == {
        "giant.bvh": ("size",),
        "posed.bvh": ("t-pose",),
    }
    (failed,) = results.failed
    assert "=broken.BVH:2" in failed.error
    table = list(csv.DictReader((folder / "results.csv").read_text().splitlines()))
    assert len(table) == COUNT
    assert table[0]["source"] == "'=broken.BVH"


@pytest.mark.filterwarnings("error")
def test_a_loosened_bound_is_in_the_results_and_a_given_one_fails(far_travel, tmp_path):
    source, output = tmp_path / "takes", tmp_path / "archives"
    source.mkdir()
    far_travel.save(source / "far.glb")
    for resumed in (0, 1):
        results = batch.compress(source, output, workers=1)
        assert (results.failed, results.resumed) == ([], resumed)
        (note,) = results.rows[0].notes
        assert note.startswith("clip 'far': single precision cannot hold 0.1 mm")
        assert note in (output / "results.csv").read_text()
    assert batch.compress(source, output, error="0.1mm", workers=1).failed


def test_an_interrupted_run_resumes_and_redoes_what_changed(takes, serial, tmp_path):
    def interrupt(done, total):
        if done == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch.compress(takes, tmp_path, workers=2, progress=interrupt)
    with (tmp_path / ".tarsus-journal.jsonl").open("a") as journal:
        journal.write('\n["cut sh')
    assert batch.compress(takes, tmp_path, workers=2).resumed == 9
    assert contents(tmp_path) == contents(serial[1])

    (tmp_path / "giant.tarsus").unlink()
    os.utime(takes / "posed.bvh", (1, 1))
    assert batch.compress(takes, tmp_path, workers=1).resumed == COUNT - 3
    assert batch.compress(takes, tmp_path, error="1mm", workers=1).resumed == 0


def test_a_cluster_that_loses_a_worker_writes_the_serial_bytes(takes, serial, tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        victim = min(client.run(os.getpid).values())

        def kill_half_way(done, total):
            if done == 3:
                os.kill(victim, signal.SIGKILL)

        batch.compress(takes, tmp_path, client=client, progress=kill_half_way)
        assert victim not in client.run(os.getpid, on_error="ignore").values()
    assert contents(tmp_path) == contents(serial[1])


def test_the_drafts_of_killed_writers_are_removed(takes, serial, tmp_path):
    for name in ("a.tarsus", "b.tarsus.part0", "c.csv.part1"):
        (tmp_path / f".tarsus-draft-{name}").write_text("cut short")
    batch.compress(takes, tmp_path, workers=1)
    assert [path.name for path in tmp_path.rglob(".*")] == [".tarsus-journal.jsonl"]
    assert contents(tmp_path) == contents(serial[1])


def double_or_die(number):
    return os._exit(1) if number == 5 else 2 * number


def test_a_file_that_kills_its_process_loses_only_itself():
    results = dict(spread(double_or_die, range(30), 2, None))
    assert isinstance(results.pop(5), Exception)
    assert results == {number: 2 * number for number in range(30) if number != 5}


def dawdle_or_die(number):
    time.sleep(0.05 if number == 5 else 0.3)
    return double_or_die(number)


def test_on_dask_a_file_that_kills_its_worker_spares_the_other_threads():
    options = {"n_workers": 1, "threads_per_worker": 4, "dashboard_address": None}
    options["scheduler_kwargs"] = {"allowed_failures": 0}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        results = dict(spread(dawdle_or_die, range(8), None, client))
    assert isinstance(results.pop(5), Exception)
    assert results == {number: 2 * number for number in range(8) if number != 5}


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_workers_end_with_their_run(ending):
    script = """
import time
from tarsus.batch._spread import spread
for _ in spread(time.sleep, [0, 0, 900, 900], 2, None):
    print(flush=True)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as run:
        run.stdout.readline()
        assert len(psutil.Process(run.pid).children(recursive=True)) >= 2
        run.send_signal(ending)
        # The pipe ends only when each process that holds it has.
        run.communicate(timeout=120)


def with_its_buffer_apart(scene, path):
    scene.save(path)
    document = json.loads(path.read_text())
    (buffer,) = document["buffers"]
    path.with_suffix(".bin").write_bytes(b64decode(buffer["uri"].split(",")[1]))
    buffer["uri"] = path.with_suffix(".bin").name
    path.write_text(json.dumps(document))
    return path


def test_a_run_resumes_by_every_file_read_and_by_tarsus_itself(mannequin, tmp_path, monkeypatch):
    (tmp_path / "takes").mkdir()
    walk = mannequin.edit(clips=["walk"])
    source = with_its_buffer_apart(walk, tmp_path / "takes/walk.gltf")
    rig = with_its_buffer_apart(walk, tmp_path / "rig.gltf")

    def resumed():
        results = batch.retarget(source.parent, tmp_path / "out", rig=rig, meshes=True, workers=1)
        assert not results.failed
        return results.resumed

    assert [resumed(), resumed()] == [0, 1]
    for path in (source, rig):
        os.utime(path.with_suffix(".bin"), (1, 1))
        assert [resumed(), resumed()] == [0, 1]
    monkeypatch.setattr("tarsus.batch._run.version_of_tarsus", lambda: ("another",))
    assert [resumed(), resumed()] == [0, 1]


def test_no_two_sources_share_an_output(takes, tmp_path):
    names = [
        "a/walk.bvh",
        "A/walk.bvh",
        "run.bvh",
        "run.BVH",
        "run.bvh.bvh",
        "a.glb/b.bvh",
        "a.bvh",
    ]
    for name in names:
        (tmp_path / "takes" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(takes / "actor0/0.bvh", tmp_path / "takes" / name)
    results = batch.convert(tmp_path / "takes", tmp_path / "out", workers=1)
    assert not results.failed
    assert len({row.output.lower() for row in results.rows}) == len(results.rows)


def test_only_its_own_outputs_are_replaced_and_they_keep_their_permissions(takes, tmp_path):
    (tmp_path / "0.glb").write_text("mine")
    assert "did not write this" in batch.convert(takes / "actor0", tmp_path).failed[0].error
    edited = (tmp_path / "3.glb").read_bytes().swapcase()
    (tmp_path / "3.glb").write_bytes(edited)
    (tmp_path / "6.glb").chmod(0o600)
    before = (tmp_path / "6.glb").read_bytes()
    results = batch.convert(takes / "actor0", tmp_path, scale=2, workers=1)
    assert [row.output for row in results.failed] == ["0.glb", "3.glb"]
    assert [(tmp_path / name).read_bytes() for name in ("0.glb", "3.glb")] == [b"mine", edited]
    assert (tmp_path / "6.glb").read_bytes() != before
    assert (tmp_path / "6.glb").stat().st_mode & 0o777 == 0o600

    (tmp_path / "other").mkdir()
    for folder in (tmp_path, tmp_path / "other"):
        with (folder / "results.csv").open("a") as table:
            table.write("a remark of mine")
        with pytest.raises(tarsus.TarsusError, match="did not write this"):
            batch.convert(takes / "actor0", folder)


def test_a_format_that_is_not_read_gets_a_row_with_a_way_on(takes, tmp_path):
    shutil.copytree(takes / "actor0", tmp_path / "takes")
    (tmp_path / "takes/0.c3d").write_text("markers")
    (failed,) = batch.convert(tmp_path / "takes", tmp_path / "out", workers=1).failed
    assert failed.source == "0.c3d" and "export BVH or FBX" in failed.error
    assert (tmp_path / "out/0.glb").exists()


def test_outputs_in_a_journal_of_the_first_release_are_its_own(takes, tmp_path):
    (tmp_path / "0.glb").write_text("older")
    row = ["0.bvh", "0.glb", "", 1, 1.0, 5, [], []]
    (tmp_path / ".tarsus-journal.jsonl").write_text("\n" + json.dumps(["0123456789abcdef", row]))
    assert not batch.convert(takes / "actor0", tmp_path, workers=1).failed


def test_a_file_whose_unit_plainly_differs_gets_its_own_with_a_note(corpus, tmp_path):
    results = batch.arrays(corpus / "bvh", tmp_path, rate=2, workers=2)
    for row in results.rows:
        offsets = np.load(tmp_path / row.output)["offsets"]
        # The longest bone is a thigh or a shin.
        assert 0.3 < np.linalg.norm(offsets[1:], axis=1).max() < 0.6, row
    assert "0.056444" in " ".join(next(r for r in results.rows if "cmu_01_01" in r.source).notes)


def test_training_arrays_agree_with_each_other(takes, tmp_path):
    batch.arrays(takes, tmp_path, rate=20, rotations="6d", drop_t_pose=True, workers=1)
    walk = np.load(tmp_path / "actor0/0.npz")
    assert walk["positions"].shape == (21, 19, 3)
    x, y = walk["rotations"][..., :3], walk["rotations"][..., 3:]
    turns = np.stack([x, y, np.cross(x, y)], axis=-1)
    for joint, parent in list(enumerate(walk["parents"]))[1:]:
        bone = walk["positions"][:, joint] - walk["positions"][:, parent]
        assert_allclose(turns[:, parent] @ walk["offsets"][joint], bone, atol=1e-4)
        turns[:, joint] = turns[:, parent] @ turns[:, joint]
    assert_allclose(walk["velocities"][:, 0, 2], 1.1, atol=0.01)
    assert 0.5 < walk["contacts"][:, list(walk["joints"]).index("foot.L")].mean() < 0.75
    assert np.abs(np.load(tmp_path / "posed.npz")["velocities"]).max() < 1


def test_converting_and_retargeting_write_a_file_for_each(takes, mannequin_path, tmp_path):
    assert not batch.convert(takes / "actor1", tmp_path / "glb", workers=1).failed
    batch.retarget(tmp_path / "glb", tmp_path / "moved", rig=mannequin_path, to="tarsus", workers=2)
    assert len(list((tmp_path / "moved").glob("*.tarsus"))) == 7
    with pytest.raises(ValueError, match="holds the sources"):
        batch.convert(takes, takes, to="bvh")


def test_cmus_t_poses_are_found_and_dropped_with_their_blends(corpus, tmp_path):
    results = batch.arrays(corpus / "bvh", tmp_path, rate=120, drop_t_pose=True, workers=1)
    posed = {row.source for row in results.rows if "t-pose" in row.flags}
    assert {"cmu_12_03.bvh", "cmudaz_02_02.bvh", "cmudaz_jump.bvh"} <= posed
    assert not any(name.startswith("accad") for name in posed)
    for name in posed:
        velocities = np.load(tmp_path / name.replace(".bvh", ".npz"))["velocities"]
        assert np.linalg.norm(velocities[0], axis=-1).max() < 12, name
