"""Asking a hub language model, with or without a picture."""

from functools import cached_property
from typing import Any

import torch
from PIL import Image
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText, AutoProcessor

from shared.errors import InputError
from shared.networks.devices import default_device, has_native_bf16
from shared.storage.hub import explaining_failure_to_load

_MAX_SIDE_PX = 1024


class ChatModel:
    def __init__(self, name: str, device: str | None = None, must_see: bool = False) -> None:
        self.name, device = name, device or default_device()
        with explaining_failure_to_load(name):
            self.sees = type(AutoConfig.from_pretrained(name)) in AutoModelForImageTextToText._model_mapping
            if must_see and not self.sees:
                raise InputError(f"{name} cannot look at pictures; name a vision-language model")
            model_class = AutoModelForImageTextToText if self.sees else AutoModelForCausalLM
            dtype = torch.bfloat16 if has_native_bf16(device) else torch.float32
            self.model = model_class.from_pretrained(name, dtype=dtype).to(device)
            # Tiling a picture multiplies the work, and a description does not need the detail.
            self.processor = AutoProcessor.from_pretrained(name, do_image_splitting=False)

    def _inputs(self, question: str, image: Image.Image | None) -> Any:
        content: Any = [{"type": "text", "text": question}] if self.sees else question
        if image is not None:
            content.insert(0, {"type": "image", "image": image.reduce(-(-max(image.size) // _MAX_SIDE_PX))})
        inputs = self.processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )
        return inputs.to(self.model.device)

    @cached_property
    def _yes_and_no(self) -> list[list[int]]:
        """The first tokens of each word, however it is capitalised and spaced."""
        tokenizer = getattr(self.processor, "tokenizer", self.processor)
        yes, no = (
            {tokenizer.encode(space + form, add_special_tokens=False)[0] for space in ("", " ") for form in forms}
            for forms in (("Yes", "yes"), ("No", "no"))
        )
        return [sorted(yes - no), sorted(no - yes)]

    @torch.no_grad()
    def chance_of_yes(self, question: str, image: Image.Image) -> float:
        """Against No, as the first word of the answer. It takes one pass, and no answer can be unreadable."""
        logits = self.model(**self._inputs(question, image), logits_to_keep=1).logits[0, -1].float()
        yes, no = (logits[tokens].logsumexp(0) for tokens in self._yes_and_no)
        return (yes - no).sigmoid().item()

    def ask(self, question: str, image: Image.Image | None = None, max_tokens: int = 64) -> str:
        """The likeliest answer, on one line. One that runs out of tokens loses its unfinished sentence."""
        inputs = self._inputs(question, image)
        tokens = self.model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)[
            0, inputs.input_ids.shape[1] :
        ]
        answer = " ".join(self.processor.decode(tokens, skip_special_tokens=True).split())
        return answer[: answer.rfind(". ") + 1] or answer if len(tokens) == max_tokens else answer
