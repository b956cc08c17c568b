"""On the machine's own GPUs, where it has any. These need no sshd and no Slurm."""

import subprocess
import sys

import pytest

from ara_cli.runner.worker import facts

GPUS = facts.gpus()
pytestmark = pytest.mark.skipif(not GPUS, reason="there is no GPU")

TRAIN = """\
import json, sys
import torch
def main(seed, device):
    torch.use_deterministic_algorithms(True)
    torch.manual_seed(seed)
    x = torch.randn(512, 512, device=device)
    count = torch.cuda.device_count()
    name = torch.cuda.get_device_name() if count else ""
    return {"acc": 1, "sum": (x @ x).sum().item(), "on": x.device.type, "count": count, "name": name}
if __name__ == "__main__":
    print(json.dumps(main(int(sys.argv[1]), sys.argv[2])))
"""
RANKS = """\
import json, os, torch, torch.distributed as ranks
torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
ranks.init_process_group("nccl")
total = torch.ones((), device="cuda")
ranks.all_reduce(total)
if ranks.get_rank() == 0:
    print(json.dumps({"acc": 1, "total": total.item(), "count": torch.cuda.device_count()}))
ranks.destroy_process_group()
"""
SCRIPT = {"command": "{python} train.py {seed} {device}", "result": "stdout"}


@pytest.fixture(scope="module", autouse=True)
def _torch_can_use_them():
    if subprocess.run([sys.executable, "-c", "import torch; torch.zeros(1, device='cuda')"]).returncode:
        pytest.skip("this build of torch cannot use the GPU")


@pytest.mark.parametrize("probe", [{"function": "train:main"}, SCRIPT], ids=["function", "script"])
def test_a_trial_runs_on_one_gpu_and_repeats_its_bits(lab, probe):
    lab.write("train.py", TRAIN)
    lab.claim(probe=probe)
    lab.run("--device", "cuda")
    results, seen = lab.results(), lab.records()[1]["environment"]
    assert {(result["on"], result["count"]) for result in results.values()} == {("cuda", 1)}
    assert results[1]["sum"] != results[2]["sum"]
    assert seen["device"].startswith("cuda:") and seen["gpu"] == results[1]["name"]
    lab.run("--device", "auto", "--jobs", "2")
    assert lab.results() == results


def test_a_run_on_the_cpu_sees_no_gpu(lab):
    lab.write("train.py", TRAIN)
    lab.claim(probe=SCRIPT)
    assert "--device cuda would use" in lab.run().text
    assert {(result["on"], result["count"]) for result in lab.results().values()} == {("cpu", 0)}
    assert GPUS[0].model in lab.ara("hosts").text


def test_torchrun_gets_as_many_gpus_as_it_asks_for(lab):
    count = min(2, len(GPUS))
    lab.write("ranks.py", RANKS)
    command = f"{{python}} -m torch.distributed.run --nproc-per-node {count} --master-port {{port}} ranks.py"
    lab.claim(probe={"command": command, "result": "stdout", "gpus": count})
    lab.run()
    assert {(result["total"], result["count"]) for result in lab.results().values()} == {(count, count)}
    lab.claim(probe={"command": command, "result": "stdout", "gpus": len(GPUS) + 1})
    assert f"asks for {len(GPUS) + 1} GPUs" in lab.run(code=3).text
