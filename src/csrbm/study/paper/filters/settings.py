"""The config's `filters` section."""

from pydantic import PositiveInt

from csrbm.study.shared.schema import Section


class Settings(Section):
    hidden_units: PositiveInt
