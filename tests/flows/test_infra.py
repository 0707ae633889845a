"""What can be told of the images without building them."""

import re
from pathlib import Path

DOCKERFILE = (Path(__file__).parents[2] / "infra" / "Dockerfile").read_text()
STAGES = dict(re.findall(r"^FROM \S+ AS (\w+)\n(.*?)(?=^FROM |\Z)", DOCKERFILE, re.M | re.S))


def test_the_images_have_what_ray_s_launcher_needs():
    [packages] = re.findall(r"apt-get install([^&]*)", STAGES["base"])
    assert {"rsync", "openssh-client"} <= set(packages.split())
    assert re.search(r"^ENV .*NVIDIA_VISIBLE_DEVICES=all", STAGES["cuda"], re.M)
