"""PanoCtrl as the shared training code sees it."""

from panoctrl.data.module import PanoCtrlData
from panoctrl.evaluation.findings import examine, score
from panoctrl.module import PanoCtrlModule
from shared.training.run import Project

PROJECT = Project("panoctrl", "PanoCtrl", PanoCtrlModule, PanoCtrlData, examine, score)
