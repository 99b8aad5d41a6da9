"""The config's `memory` section."""

from pydantic import PositiveInt

from csrbm.study.shared.schema import Distinct, Section, Share


class Settings(Section):
    hidden_units: PositiveInt
    epochs: PositiveInt
    corruption: Share
    noise: Distinct[Share]
    trials: PositiveInt
