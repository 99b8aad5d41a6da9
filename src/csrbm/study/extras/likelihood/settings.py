"""The config's `likelihood` section."""

from typing import Annotated

from pydantic import Field, PositiveInt

from csrbm.core.likelihood.partition import MAX_ENUMERATED_UNITS
from csrbm.study.shared.schema import Section


class Settings(Section):
    hidden_units: Annotated[int, Field(gt=0, le=MAX_ENUMERATED_UNITS)]
    epochs: PositiveInt
