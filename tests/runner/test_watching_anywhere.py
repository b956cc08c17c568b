"""What a trial used and wrote is seen here, over ssh and on Slurm alike."""


def test_opened_files_are_sources_and_a_shared_file_is_caught(anywhere):
    lab = anywhere
    body = """
        import importlib
        importlib.import_module('plug' + 'in')
        open('conf/' + 'a.yaml').read()
        subprocess.run([sys.executable, '-c', 'open("conf/" + "child.txt").read()'], check=True)
        if seed == 2:
            open('left' + '.pt').read()
        else:
            open('left' + '.pt', 'w').write('weights')
        report()
    """
    for name in ("plugin.py", "conf/a.yaml", "conf/child.txt", "conf/unused.txt"):
        lab.write(name, "1\n")
    lab.script(body)
    lab.commit()
    assert "it read left.pt, which seed 1 wrote" in lab.run("--jobs", 1, code=3).text
    lab.write("plugin.py", "1  # one\n")
    lab.write("conf/a.yaml", "# one\n1\n")
    lab.write("conf/unused.txt", "2\n")
    assert lab.show()["changed"] == []
    for name in ("plugin.py", "conf/a.yaml", "conf/child.txt"):
        lab.write(name, "2\n")
    assert sorted(lab.show()["changed"]) == [
        "conf/a.yaml changed",
        "conf/child.txt changed",
        "plugin.py changed",
    ]
