"""Where each source is compared, and what `data` and large folders come to."""

import hashlib
import os
import shutil

from tests.sources.labs import amend_probe, assert_all_pass, records, script_claim, stale


def reads_all(folder):
    return f"for at, _, names in os.walk('{folder}'):\n    for name in names: open(f'{{at}}/{{name}}').read()"


def test_a_clone_compares_what_git_gave_it_and_says_what_it_did_not(project):
    project.write(".gitignore", "local.json\ncorpus/*.bin\n")
    for name in (
        "tracked.json",
        "local.json",
        "table.csv",
        "corpus/a.bin",
        "corpus/README",
        "../lib/outer.py",
    ):
        project.write(name, "1")
    script_claim(project, "tracked", "open('tracked' + '.json').read()")
    script_claim(project, "ignored", "open('local.json').read()")
    script_claim(project, "outside", "sys.path.append('../lib'); import outer")
    script_claim(project, "data", "", data=["table.csv"])
    script_claim(project, "partial", "", data=["corpus"])
    project.commit()
    project.ara("run", "--all")
    project.commit()
    clone = project.clone()
    assert_all_pass(clone)
    assert "the run was in another checkout: local.json" in clone.ara("show", "ignored").text
    assert "does not have what the run used: corpus" in clone.ara("show", "partial").text
    for lab in (project, clone):
        for name in ("local.json", "table.csv", "../lib/outer.py"):
            lab.write(name, "2")
        os.remove(lab.root / "tracked.json")
    os.remove(project.root / "corpus/a.bin")
    assert stale(clone) == ["data", "tracked"]
    assert stale(project) == ["data", "ignored", "outside", "partial", "tracked"]


def test_run_warns_of_a_source_that_git_does_not_track(project):
    script_claim(project, "C", "open('co' + 'nf.json').read()")
    project.commit()
    project.write("conf.json", "1")
    assert "does not track conf.json" in project.ara("run", "C").text
    project.commit()
    assert "does not track" not in project.ara("run", "C").text


def test_a_checkout_that_is_moved_still_compares_its_ignored_files(project):
    project.write(".gitignore", "local.json\n")
    project.write("local.json", "1")
    script_claim(project, "C", "open('local.json').read()")
    project.commit()
    project.ara("run", "C")
    project.root = project.root.rename(project.root.with_name("moved"))
    project.write("local.json", "2")
    assert project.standing() == "pilot_pass stale"


def test_a_large_folder_is_one_source(project):
    project.write(".gitignore", "images/\nnamed/\n")
    for number in range(300):
        for folder in (f"images/set/{number % 3}", f"images/set/{number}", "texts", "named"):
            project.write(f"{folder}/{number}.txt", "1")
    side_file = "\nopen(f'images/set/{time.time()}.cache', 'w').close()"
    script_claim(project, "ignored", reads_all("images/set") + side_file, (1, 2))
    script_claim(project, "tracked", reads_all("texts"))
    script_claim(project, "named", "", words="named")
    project.commit()
    project.ara("run", "--all", "--jobs", 1)
    for id, summed_up in (("ignored", ("images/set", "listing")), ("tracked", ("texts", "folder"))):
        assert [(each["path"], each["kind"]) for each in records(project, id)[0]["sources"]] == [summed_up]
    project.write("images/other/a.txt", "")
    assert_all_pass(project)
    project.commit()
    assert_all_pass(project.clone())
    project.write("images/set/7/7.txt", "12")
    project.write("texts/299.txt", "2")
    project.write("named/new.txt", "")
    assert stale(project) == ["ignored", "named", "tracked"]


def test_data_is_hashed_whole_and_its_side_files_are_not(project):
    for folder in ("plain", "carved", "cached", "late"):
        project.write(f"{folder}/.zattrs", "1")
    side_file = "open('{0}/items.cache', 'w').write(str(time.time()))"
    script_claim(project, "plain", "", data=["plain"])
    script_claim(project, "carved", "", data=["carved"], outputs=["carved/*.cache"])
    script_claim(project, "cached", side_file.format("cached"), (1, 2), data=["cached"])
    script_claim(project, "late", "", data=["late"])
    for _ in range(2):
        project.ara("run", "--all")
        project.write("carved/by-hand.cache", "")
        assert_all_pass(project)
    project.write("late/items.cache", "")
    assert stale(project) == ["late"]
    amend_probe(project, "late", outputs=["late/items.cache"])
    assert_all_pass(project)
    for folder in ("plain", "carved", "cached", "late"):
        project.write(f"{folder}/.zattrs", "2")
    assert stale(project) == ["cached", "carved", "late", "plain"]


def test_listing_what_a_trial_was_seen_to_use_costs_no_rerun(project):
    for name in ("a.txt", "b.txt", "set/c.txt", "half/d.txt", "half/unread.txt"):
        project.write(name, "1")
    script_claim(project, "C", "for name in 'a', 'b', 'set/c', 'half/d': open(name + '.txt').read()")
    project.ara("run", "C")
    amend_probe(project, "C", inputs=["a.txt"], data=["b.txt", "set"])
    assert project.standing() == "pilot_pass"
    project.write("set/c.txt", "2")
    assert project.show()["changed"] == ["set/c.txt changed"]
    project.write("set/c.txt", "1")
    amend_probe(project, "C", data=["half"])
    assert project.standing() == "pilot_pass stale"


def test_a_git_lfs_pointer_stands_for_its_file(project):
    content = b"\0weights"
    project.write("w.bin", content)
    script_claim(project, "C", "open('w.bin', 'rb').read()")
    project.ara("run", "C")
    for held, standing in ((content, "pilot_pass"), (b"other", "pilot_pass stale")):
        oid = hashlib.sha256(held).hexdigest()
        project.write("w.bin", f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 8\n")
        assert project.standing() == standing


def test_a_functions_package_has_one_version_wherever_it_is_installed(project, tmp_path):
    project.write("../checkout/theirs/__init__.py", "import importlib")
    project.write("../checkout/theirs/late.py", "ACC = 1")
    text = "import importlib\ndef run(): return {'acc': importlib.import_module('theirs.la' + 'te').ACC}"
    project.write("../checkout/theirs/core.py", text)
    project.claim(probe={"function": "theirs.core:run"})
    own_path = project.env["PYTHONPATH"]
    project.ara("run", "C", env={"PYTHONPATH": f"{own_path}:{tmp_path}/checkout"})
    shutil.move(tmp_path / "checkout", tmp_path / "site-packages")
    project.env["PYTHONPATH"] = f"{own_path}:{tmp_path}/site-packages"
    project.commit()
    clone = project.clone()
    clone.env = project.env
    assert clone.standing() == "pilot_pass"
    project.write("../site-packages/theirs/late.py", "ACC = 0")
    assert clone.show()["changed"] == ["theirs/late.py changed"]


def test_a_file_may_have_any_name(project):
    names = [os.fsdecode(b"conf/caf\xe9.txt"), "conf/new\nline [1]?.txt", "conf/数据.txt"]
    for name in names:
        project.write(name, "1")
    script_claim(project, "C", "for name in os.listdir('conf'): open('conf/' + name).read()")
    project.commit()
    assert "does not track" not in project.ara("run", "C").text
    assert project.standing() == "pilot_pass"
    for name in names:
        project.write(name, "2")
    assert len(project.show()["changed"]) == 3


def test_a_huge_ignored_checkpoint_is_known_by_samples(project):
    def save(first_bytes):
        with open(project.root / "model.pt", "wb") as file:
            file.write(first_bytes)
            file.truncate(300 << 20)

    project.write(".gitignore", "*.pt\n")
    script_claim(project, "C", "open('mod' + 'el.pt', 'rb').read(1)")
    project.commit()
    save(b"one")
    project.ara("run", "C")
    assert [each["kind"] for each in records(project, "C")[0]["sources"]] == ["listing"]
    save(b"one")
    assert project.standing() == "pilot_pass"
    save(b"two")
    assert project.show()["changed"] == ["model.pt changed"]
