"""PanoCtrl: text to a 360° panorama, with each object in the direction that the prompt names."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from panoctrl.pipeline import PanoCtrlPipeline

__all__ = ["PanoCtrlPipeline"]


def __getattr__(name: str) -> Any:
    # Importing the package must not cost the seconds that torch and diffusers take.
    if name not in __all__:
        raise AttributeError(name)
    from panoctrl.pipeline import PanoCtrlPipeline

    return PanoCtrlPipeline
