"""Trials that feed each other by accident are caught, and those that only share a cache are left in peace."""

from textwrap import dedent

import pytest

from tests.sources.labs import amend_probe, assert_all_pass, records, script_claim, stale, standings

# What C code opens raises no audit event.
WRITES = {
    "python": "def save(path, text): open(path, 'w').write(text + '\\0')\n",
    "C": "import ctypes\n"
    "def save(path, text): os.write(ctypes.CDLL(None).creat(path.encode(), 0o644), text.encode() + b'\\0')\n",
}
LOAD = "def load(path): return open(path).read().strip('\\0')\n"
MEET = """
def meet(point):
    open(f'../{point}.{seed}', 'w').close()
    if not os.path.exists('../apart'):
        while not os.path.exists(f'../{point}.{3 - seed}'): time.sleep(0.02)
"""


@pytest.fixture(params=WRITES)
def helpers(request):
    return WRITES[request.param] + LOAD + MEET


def test_seeds_that_share_a_checkpoint_crash_and_then_take_turns(project, helpers):
    body = "meet('begun'); save('best' + '.pt', '0.95' if seed == 1 else '0.1'); meet('saved')\n"
    script_claim(project, "C", helpers + body + "time.sleep(0.2); acc = float(load('best' + '.pt'))", (1, 2))
    assert "best.pt changed while seed" in project.ara("run", "C", "--jobs", 2, code=3).text
    amend_probe(project, "C", outputs=["best.pt"])
    assert project.standing() == "inconclusive"
    project.write("../apart", "")
    project.ara("run", "C", "--jobs", 2, code=1)
    assert project.standing() == "mixed"


def test_two_claims_that_share_a_checkpoint_crash_too(project):
    body = "meet('begun'); save('best.pt', '0.95'); meet('saved'); acc = float(load('best.pt'))"
    for id, seed in (("A", 1), ("B", 2)):
        script_claim(project, id, WRITES["python"] + LOAD + MEET + body, (seed,))
    assert "a trial of B ran beside it" in project.ara("run", "--all", "--jobs", 2, code=3).text
    assert standings(project) == {"A": "inconclusive", "B": "inconclusive"}
    project.commit()
    clone = project.clone()
    assert standings(clone) == {"A": "inconclusive", "B": "inconclusive"}
    project.write("../apart", "")
    project.ara("run", "--all", "--jobs", 1)
    project.commit()
    clone.git("pull", "-q")
    assert standings(clone) == {"A": "pilot_pass", "B": "pilot_pass"}


def test_a_checkpoint_may_be_resumed_only_by_the_version_that_wrote_it(project, helpers):
    body = """
        path = f'ckpt{seed}.pt'
        if os.path.exists(path): acc = float(load(path))
        else: save(path, str(acc))
    """
    script_claim(project, "C", helpers + dedent(body), (1, 2))
    project.ara("run", "C", "--jobs", 1)
    project.ara("run", "C", "--jobs", 1)
    assert project.standing() == "pilot_pass"
    project.write("C.py", project.read("C.py").replace("0.95", "0.1"))
    assert "it read ckpt1.pt, which an earlier version wrote" in project.ara("run", "C", code=3).text
    assert project.standing() == "pilot_pass stale"
    for seed in (1, 2):
        (project.root / f"ckpt{seed}.pt").unlink()
    project.ara("run", "C", code=1)
    assert project.standing() == "failed"


def test_running_again_does_not_launder_an_old_checkpoint(project):
    body = """
        if os.path.exists('c.pt'): acc = float(load('c.pt').split()[0])
        save('c.pt', f'{acc} {time.time()}')
    """
    script_claim(project, "C", WRITES["python"] + LOAD + dedent(body))
    project.write("c.pt", "0.99")
    assert "c.pt, which was there before, and changed it" in project.ara("run", "C", code=3).text
    assert "which an invalid trial wrote" in project.ara("run", "C", code=3).text


def test_the_two_ways_out_need_no_rerun(project):
    download = """
        os.makedirs('cache', exist_ok=True)
        if not os.path.exists('cache/set.bin'):
            open('cache/set.gz', 'w').write('packed')
            open('cache/set.bin', 'w').write('rows')
        open('cache/set.bin').read()
    """
    adds = """
        old = open('all.json').read() if os.path.exists('all.json') else ''
        open('all.json', 'w').write(old + 'x')
    """
    script_claim(project, "download", download, (1, 2))
    script_claim(project, "adds", adds, (1, 2))
    script_claim(project, "appends", "open('log.csv', 'a').write('x')", (1, 2))
    project.write(".gitignore", "cache/\n")
    said = project.ara("run", "--all", "--jobs", 1, code=3).text
    assert "it read cache/set.bin, which seed 1 wrote" in said
    assert "data: [cache/set.bin]" in said
    assert "outputs: [all.json]" in said
    amend_probe(project, "download", outputs=["cache"])
    amend_probe(project, "adds", data=["all.json"])
    assert [id for id, standing in standings(project).items() if standing == "pilot_pass"] == ["appends"]
    amend_probe(project, "adds", data=[], outputs=["all.json"])
    for data in ("cache/set.bin", "cache"):
        amend_probe(project, "download", outputs=[], data=[data])
        assert_all_pass(project)
    project.commit()
    assert_all_pass(project.clone())
    project.write("cache/set.bin", "other rows")
    assert project.standing("download") != "pilot_pass"


def test_a_file_that_an_old_version_wrote_is_a_source_once_someone_edits_it(project):
    script_claim(project, "C", "open('split.json', 'w').write('[1]')")
    project.ara("run", "C")
    script_claim(project, "C", "open('split.json').read()")
    project.write("split.json", "[2]")
    project.ara("run", "C")
    assert project.standing() == "pilot_pass"
    project.write("split.json", "[3]")
    assert project.show()["changed"] == ["split.json changed"]


def test_a_claim_that_reads_what_another_writes_runs_after_it_and_goes_stale(project):
    body = """
        time.sleep(0.3)
        os.makedirs('ckpts', exist_ok=True)
        open(f'ckpts/{seed}', 'w').write(str(time.time()))
    """
    script_claim(project, "train", body)
    script_claim(project, "eval", "open(sys.argv[1]).read()", words="ckpts/{seed}")
    project.commit()
    project.ara("run", "train")
    project.ara("run", "eval")
    project.git("add", "evidence")
    project.git("commit", "-qm", "results")
    assert_all_pass(project.clone())
    project.ara("run", "train", "--seeds", 6)
    assert_all_pass(project)
    project.ara("run", "train")
    assert stale(project) == ["eval"]
    project.ara("run", "eval", "train", "--jobs", 2)
    assert_all_pass(project)


def test_logs_and_locks_that_trials_share_raise_no_alarm(project):
    body = """
        os.close(os.open('lock', os.O_RDWR | os.O_CREAT))
        with open('log.txt', 'a+') as log: log.write('x')
        meet('written')
        os.close(os.open('lock', os.O_RDWR | os.O_CREAT))
    """
    script_claim(project, "C", MEET + dedent(body), (1, 2))
    project.ara("run", "C", "--jobs", 2)


def test_a_great_many_outputs_take_one_line_and_hide_no_source(project):
    body = """
        open('sets/' + 'settings.json').read()
        os.makedirs('frames', exist_ok=True)
        for n in range(60):
            open(f'frames/{seed}-{n}.json', 'w').close()
            open(f'sets/{seed}-{n}.json', 'w').close()
    """
    project.write("sets/settings.json", "1")
    script_claim(project, "C", body, (1, 2))
    project.ara("run", "C", "--jobs", 1)
    for record in records(project, "C"):
        assert [name for name in record["traffic"]["written"] if "frames" in name] == ["frames/**/*.json"]
    project.write("sets/settings.json", "2")
    assert project.show()["changed"] == ["sets/settings.json changed"]


def test_a_cache_of_many_files_is_named_by_its_folder(project):
    body = """
        if not os.path.exists('features'):
            os.mkdir('features')
            for n in range(300): open(f'features/{n}.npy', 'w').write('x')
        for n in range(300): open(f'features/{n}.npy').read()
    """
    script_claim(project, "C", body, (1, 2))
    assert "data: [features]" in project.ara("run", "C", "--jobs", 1, code=3).text
    amend_probe(project, "C", data=["features"])
    assert project.standing() == "pilot_pass"
    project.ara("run", "C")
    project.write("features/299.npy", "y")
    assert project.standing() == "pilot_pass stale"


def test_what_torch_saves_is_seen(project):
    body = """
        import torch
        if seed == 1: torch.save(torch.ones(1), 'be' + 'st.pt')
        else: torch.load('be' + 'st.pt')
    """
    script_claim(project, "C", body, (1, 2))
    assert "it read best.pt, which seed 1 wrote" in project.ara("run", "C", "--jobs", 1, code=3).text
    assert list(records(project, "C")[0]["traffic"]["written"]) == ["best.pt"]
