"""Loading other libraries' models without their reports."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from diffusers.utils import logging as diffusers_logging
from transformers.utils import logging as transformers_logging


@contextmanager
def loading_quietly() -> Iterator[None]:
    """Errors and downloads still show, and every setting is put back."""
    with ExitStack() as restoring:
        for library in (diffusers_logging, transformers_logging):
            restoring.callback(library.set_verbosity, library.get_verbosity())
            library.set_verbosity_error()
        if diffusers_logging.is_progress_bar_enabled():
            restoring.callback(diffusers_logging.enable_progress_bar)
            diffusers_logging.disable_progress_bar()
        # Its own switch would hide the hub's downloads too.
        hook = transformers_logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
        restoring.callback(transformers_logging.set_tqdm_hook, hook)
        yield
