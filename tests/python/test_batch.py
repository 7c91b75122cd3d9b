import csv
import os
import signal

import numpy as np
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
    for name in ("giant.tarsus.part0", "giant.tarsus.part1", "results.csv.part0"):
        (tmp_path / name).write_text("cut short")
    batch.compress(takes, tmp_path, workers=1)
    assert contents(tmp_path) == contents(serial[1])


def double_or_die(number):
    return os._exit(1) if number == 5 else 2 * number


def test_a_file_that_kills_its_process_loses_only_itself():
    results = dict(spread(double_or_die, range(30), 2, None))
    assert isinstance(results.pop(5), Exception)
    assert results == {number: 2 * number for number in range(30) if number != 5}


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
