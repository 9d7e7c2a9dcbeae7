import pytest
import standin_judges


@pytest.fixture(scope="session")
def judges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judges")
    return {
        "detector": standin_judges.save_grounding_dino(folder / "dino"),
        "clip": standin_judges.save_clip(folder / "clip"),
        "vlm": standin_judges.save_qwen2_vl(folder / "qwen2"),
    }
