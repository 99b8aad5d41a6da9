"""The config's `mechanism` section."""

from pydantic import PositiveFloat, PositiveInt

from csrbm.study.shared.schema import Section


class Settings(Section):
    bias_rate_factor: PositiveFloat
    restart_at: PositiveInt
    svm_rows: PositiveInt
