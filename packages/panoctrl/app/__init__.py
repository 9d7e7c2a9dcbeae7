"""The studio behind `panoctrl app`."""

from panoctrl.app.compose import Compose
from panoctrl.app.viewer import VIEWER_HEAD
from panoctrl.pipeline import PanoCtrlPipeline
from shared.studio.page import Page


def studio(pipeline: PanoCtrlPipeline) -> Page:
    with Page("PanoCtrl", VIEWER_HEAD) as page:
        Compose(page, pipeline)
    return page
