"""Object-Uni: estimate and describe how objects face, draw them in given poses, and turn them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from object_uni.pipeline import ObjectUniPipeline

__all__ = ["ObjectUniPipeline"]


def __getattr__(name: str) -> Any:
    # Importing the package must not cost the seconds that torch and diffusers take.
    if name not in __all__:
        raise AttributeError(name)
    from object_uni.pipeline import ObjectUniPipeline

    return ObjectUniPipeline
