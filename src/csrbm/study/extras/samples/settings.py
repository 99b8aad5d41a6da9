"""The config's `samples` section."""

from pydantic import PositiveInt

from csrbm.study.shared.schema import Section


class Settings(Section):
    hidden_units: PositiveInt
    epochs: PositiveInt
    count: PositiveInt
    steps: PositiveInt
