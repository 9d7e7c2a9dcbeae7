"""What the stages of the PanoCtrl network have in common."""

from typing import Any

from panoctrl.evaluation import findings
from panoctrl.networks.model import PanoCtrl, PanoCtrlConfig
from shared.training.module import StageModule


class PanoCtrlStage(StageModule):
    """One stage of PanoCtrl.

    Args:
        network: The architecture.
    """

    network_class = PanoCtrl
    examine = staticmethod(findings.examine)
    score = staticmethod(findings.score)

    def __init__(self, network: PanoCtrlConfig, **kwargs: Any) -> None:
        super().__init__(network, **kwargs)
