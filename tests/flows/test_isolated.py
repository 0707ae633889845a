from pathlib import Path

from tests.support.isolation import run_isolated


def test_ray_the_schedule_the_demo_and_a_full_disk():
    """Ray asks cloud metadata addresses where it is, and Prefect's workers fetch a catalogue: no network for them."""
    run_isolated(*sorted((Path(__file__).parent / "isolated").glob("*_scenarios.py")))
