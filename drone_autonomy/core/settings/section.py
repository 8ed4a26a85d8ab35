"""What every section of the settings shares."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
"""For a choice of words, which people type as `CUDA` or `TensorRT`."""


class Section(BaseModel):
    """A frozen group of settings. A field's docstring is its entry on the reference page."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )
