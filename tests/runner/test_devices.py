"""GPUs are those of a stand-in nvidia-smi, and the probe reports what it was given."""

import json

import pytest

from tests.harness import wait_for

GIVEN = "report(gpu=os.environ['CUDA_VISIBLE_DEVICES'], device=os.environ['ARA_DEVICE'])"


def with_gpus(lab, count):
    setup = lab.stand_in("nvidia-smi", "".join(f"echo '{n}, GPU-a{n}, Model {n}'\n" for n in range(count)))
    lab.env["PATH"] = f"{lab.state}/bin:{lab.env['PATH']}"
    lab.env.pop("CUDA_VISIBLE_DEVICES", None)
    if lab.host:
        lab.use(setup=setup)


def gpus(lab, id="C"):
    return {seed: result["gpu"] for seed, result in lab.results(id).items()}


@pytest.mark.parametrize("anywhere", ["lab", "over_ssh"], indirect=True)
def test_each_gpu_takes_one_seed_at_a_time(anywhere):
    lab = anywhere
    with_gpus(lab, 2)
    lab.script(f"hold(); {GIVEN}", seeds=(1, 2, 3))
    lab.run("--device", "cuda", "--detach")
    lab.pid(1), lab.pid(2)
    lab.ara("collect")
    assert lab.started() == [1, 2]
    lab.release(2, 3)
    lab.pid(3)
    lab.release()
    lab.ara("collect", "--wait")
    assert gpus(lab) == {1: "0", 2: "1", 3: "1"}
    seen = lab.records()[3]["environment"]
    assert (seen["device"], seen["gpu"], lab.results()[3]["device"]) == ("cuda:1", "Model 1", "cuda")


def test_two_runs_do_not_share_a_gpu(lab):
    with_gpus(lab, 2)
    for id, seed in (("C", 1), ("D", 2)):
        lab.script(f"hold(); {GIVEN}", seeds=[seed], id=id)
        lab.ara("run", id, "--device", "auto", "--detach")
        lab.pid(seed)
    lab.release()
    lab.ara("collect", "--wait")
    assert (gpus(lab), gpus(lab, "D")) == ({1: "0"}, {2: "1"})


def test_jobs_puts_several_seeds_on_a_gpu(lab):
    with_gpus(lab, 2)
    lab.script(f"hold(); {GIVEN}", seeds=(1, 2, 3, 4))
    lab.run("--device", "cuda", "--jobs", "4", "--detach")
    wait_for(lambda: len(lab.started()) == 4)
    lab.release()
    lab.ara("collect", "--wait")
    assert sorted(gpus(lab).values()) == ["0", "0", "1", "1"]


def test_an_index_counts_among_the_visible_gpus_and_cpu_hides_them_all(lab):
    with_gpus(lab, 4)
    lab.script(GIVEN, seeds=[1])
    lab.run("--device", "cuda:1", env={"CUDA_VISIBLE_DEVICES": "1,3"})
    assert gpus(lab) == {1: "3"}
    assert "--device cuda would use 4" in lab.run().text
    assert (gpus(lab), lab.records()[1]["environment"]["device"]) == ({1: ""}, "cpu")
    assert "cuda:3 Model 3" in lab.ara("hosts").text


def test_a_slurm_job_keeps_to_the_gpu_that_it_was_given(on_slurm):
    lab = on_slurm
    with_gpus(lab, 4)
    lab.use(launcher="env CUDA_VISIBLE_DEVICES=2", device="cuda")
    lab.script(GIVEN)
    lab.run()
    assert gpus(lab) == {1: "2", 2: "2"}


def test_a_missing_device_never_falls_back_to_the_cpu(anywhere):
    lab = anywhere
    with_gpus(lab, 0)
    lab.script()
    assert "has no device cuda" in lab.run("--device", "cuda", code=3).text
    assert (lab.standing(), lab.started(), lab.work_left()) == ("open", [], [])


def test_a_trial_gets_several_gpus_of_its_own(lab):
    with_gpus(lab, 5)
    lab.script(f"hold(); {GIVEN}", seeds=(1, 2, 3), gpus=2)
    lab.script(f"hold(); {GIVEN}", seeds=[4], id="D")
    lab.run("--detach", "--jobs", "4")
    lab.pid(1), lab.pid(2)
    lab.ara("run", "D", "--device", "cuda", "--detach")
    lab.pid(4)
    assert lab.started() == [1, 2, 4]
    lab.release(2, 3)
    lab.pid(3)
    lab.release()
    lab.ara("collect", "--wait")
    assert (gpus(lab), gpus(lab, "D")) == ({1: "0,1", 2: "2,3", 3: "2,3"}, {4: "4"})
    assert lab.records()[1]["environment"]["device"] == "cuda:0,1"


def test_what_cannot_give_a_trial_its_gpus_is_refused(lab):
    with_gpus(lab, 1)
    lab.script(gpus=2)
    assert "asks for 2 GPUs" in lab.run(code=3).text
    lab.script(env={"CUDA_VISIBLE_DEVICES": "0,1"})
    assert "gpus: 2" in lab.run(code=2).text
    assert (lab.started(), lab.evidence("C/*/run.json"), lab.standing()) == ([], [], "open")


def test_a_slurm_job_gets_its_whole_allocation(on_slurm):
    lab = on_slurm
    with_gpus(lab, 4)
    lab.use(launcher="env CUDA_VISIBLE_DEVICES=1,2,3", device="cuda")
    lab.script(GIVEN, seeds=[1])
    lab.run()
    assert gpus(lab) == {1: "1,2,3"}


def test_amd_gpus_are_cuda_too(lab):
    with_gpus(lab, 0)
    cards = {f"card{n}": {"Card Series": "Instinct MI210"} for n in range(3)}
    lab.stand_in("rocm-smi", f"echo '{json.dumps(cards)}'")
    lab.script("report(gpu=os.environ['HIP_VISIBLE_DEVICES'])", seeds=[1])
    lab.run("--device", "cuda:1", env={"HIP_VISIBLE_DEVICES": "0,2"})
    assert (gpus(lab), lab.records()[1]["environment"]["gpu"]) == ({1: "2"}, "Instinct MI210")


def test_torchrun_runs_two_seeds_at_once_on_the_cpu(lab):
    body = """
        import torch, torch.distributed as ranks
        ranks.init_process_group("gloo")
        total = torch.tensor(float(seed))
        ranks.all_reduce(total)
        if ranks.get_rank() == 0:
            open(f"{state}/go-{3 - seed}", "w").close()
            hold()  # until the other seed's ranks have met too
            report(total=total.item(), port=os.environ["MASTER_PORT"])
        ranks.barrier()
        ranks.destroy_process_group()
    """
    options = "--nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    lab.script(
        body,
        command=f"{{python}} -m torch.distributed.run {options} probe.py",
        env={"GLOO_SOCKET_IFNAME": "lo"},
    )
    lab.run("--jobs", "2")
    results = lab.results()
    assert (results[1]["total"], results[2]["total"], lab.standing()) == (2, 4, "pilot_pass")
    assert results[1]["port"] != results[2]["port"]
