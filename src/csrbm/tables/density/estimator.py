"""An RBM that models a distribution, with nothing to tune."""

import copy
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import DensityMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import Tags, check_scalar
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.likelihood.assessment import Assessment
from csrbm.core.likelihood.completion import PRECISE, ROUGH, Completer, Effort
from csrbm.core.sampling import jumps
from csrbm.core.sampling.sampler import Clamp
from csrbm.core.training.coded_rows import CodedRows
from csrbm.core.training.distribution import ladder_of, train
from csrbm.core.training.penalties import Penalty
from csrbm.core.training.settings import TrainingSettings
from csrbm.estimators import threads
from csrbm.estimators.base import (
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    EpochEstimator,
    TrainingSet,
    generator,
)
from csrbm.estimators.weights import check_counts
from csrbm.tables.density import bootstrap, cells, frames, missing, sharpness, structure
from csrbm.tables.density.filling import Filling
from csrbm.tables.density.layout import DensityLayout
from csrbm.tables.density.plan import EPOCH_UPDATES, DoublingPlan, Plan

_MAX_BRACKET, _MAX_R_HAT, _MAX_MEAN_GAP = 1.0, 1.2, 0.05


@dataclass(eq=False, repr=False)
class RBMDensity(TransformerMixin, DensityMixin, EpochEstimator):
    """A distribution over the rows of a table of numbers and categories. NaN is a missing entry.

    It trains a centred RBM by parallel tempering, with Adam at a falling rate. Short trials on part
    of the rows choose the prior and, if a column holds numbers, the number of updates. The final
    model then trains on all rows.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        Hidden units. "auto" is one for each column of categories and four for each of numbers,
        from 16 to 200. Up to 25, likelihoods are exact.
    penalty : Penalty, default=None
        As for `RBM`.
    weight_decay : float or "auto", default="auto"
        "auto" lets held-out rows choose among Gaussian priors on the weights and Cauchy's.
    max_updates : int or "auto", default="auto"
        Of the final fit. "auto" is ten for each row, from 4,000 to 20,000. If a column holds
        numbers it is 3,000 to 8,000, or fewer if held-out rows gain little from longer trials.
    learning_rate : float or "auto", default="auto"
        At the first update. It falls to zero. "auto" is 0.015, or 0.03 if a column holds numbers.
    batch_size : int, default=200
        Rows per update.
    n_temperatures : int, default=12
        Of the tempered chains.
    n_chains : int, default=30
        At each temperature.
    validation_fraction : float, default=0.2
        The proportion of the rows that the trials hold out, up to 2,000 rows.
    n_jobs : int, default=None
        Threads. None is 1, and -1 is every core. The results do not depend on it.
    verbose : int, default=0
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed.

    Attributes
    ----------
    rbm_ : RBM
        Over 0/1 columns if all variables have two values, and else over one-hot ones.
    categories_ : list of lists
        Each column's values, in the order of those columns. For numbers they are the bins.
        The differences of closely ordered columns, which are modelled too, come last.
    relations_ : list of str
        The sums, orders and lookups that every training row obeys, and so every made row.
    weight_decay_ : float
        The final fit's. Under Cauchy's prior, that of a weight near zero.
    log_partition_ : float
        log Z, exact or by AIS.
    log_partition_bracket_ : (float, float)
        log Z by AIS and by reverse AIS. If it is exact, the two are equal.
    r_hat_ : float
        Gelman and Rubin's statistic for the worst unit, over chains that start from the data and
        from noise. It is 1 if they mix. Above 1.2, `fit` warns.
    history_ : list of dicts
        One for each 250 updates, with its `stage`, `weight_decay`, `prior` and `max_updates`. A
        trial's last one has its `validation_score`. The very last has the `mean_gap`: the largest
        difference between a value's frequency in samples and in the data. Above 0.05, `fit` warns.

    Examples
    --------
    >>> import pandas as pd
    >>> from csrbm import RBMDensity
    >>> pets = pd.DataFrame({"pet": ["cat", "dog"] * 50, "kg": [4.5, 20.0] * 50})
    >>> model = RBMDensity(max_updates=1000, random_state=0).fit(pets)
    >>> model.impute(pd.DataFrame({"pet": [None], "kg": [20.0]}))["pet"].tolist()
    ['dog']
    """

    n_components: int | str = "auto"
    _: KW_ONLY
    penalty: Penalty | None = None
    weight_decay: float | str = "auto"
    max_updates: int | str = "auto"
    learning_rate: float | str = "auto"
    batch_size: int = 200
    n_temperatures: int = 12
    n_chains: int = 30
    validation_fraction: float = 0.2
    n_jobs: int | None = None
    verbose: int = 0
    random_state: Any = None

    _needs_log_z = True  # which only scores do, and which can be most of a wide table's fit
    _layout: ClassVar[DensityLayout] = DensityLayout()
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **EpochEstimator._parameter_constraints,
        "n_components": [POSITIVE_COUNT, StrOptions({"auto"})],
        "penalty": [Penalty, None],
        "weight_decay": [NON_NEGATIVE, StrOptions({"auto"})],
        "max_updates": [POSITIVE_COUNT, StrOptions({"auto"})],
        "learning_rate": [POSITIVE, StrOptions({"auto"})],
        "n_temperatures": [Interval(Integral, 2, None, closed="left")],
        "n_chains": [POSITIVE_COUNT],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_jobs": threads.N_JOBS,
    }

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train from scratch. A row whose `sample_weight` is k counts as k rows.

        `groups` says which person each row belongs to, so that a person's numbers count once
        however many rows repeat them. By default a column such as `patient_id` says so.
        """
        for _ in self.fit_epochs(X, y, sample_weight=sample_weight, groups=groups):
            pass
        return self

    def fit_epochs(
        self,
        X: Any,
        y: Any = None,
        resume: bool = False,
        sample_weight: Any = None,
        groups: Any = None,
    ) -> Iterator[dict[str, Any]]:
        """`fit` as an iterator, which yields each epoch's record.

        With `resume`, an interrupted model carries on where it stopped.
        """
        return self._fit_epochs(TrainingSet(X, labels=groups, weights=sample_weight), resume)

    def _table(self, X: Any, reset: bool = False) -> tuple[pd.DataFrame, np.dtype | None]:
        """Returns X as a pandas frame, and its dtype if it is an array."""
        if frames.is_polars(X):
            X = frames.from_polars(X)
        if isinstance(X, pd.DataFrame):
            if X.empty:
                raise ValueError(f"X needs rows and columns, and has shape {X.shape}")
            validate_data(self, X, reset=reset, skip_check_array=True)
            if not reset:
                self._variables.check_labels(X.columns.tolist())
            return X, None
        if np.ma.isMaskedArray(X):
            held = np.where(np.ma.getmaskarray(X), np.nan, X.data.astype(object))
            return self._table(held, reset)[0], X.dtype
        # NumPy would turn the NaNs in a list of text into text.
        is_text = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
        dtype = object if is_text else None
        X = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan")
        return pd.DataFrame(X), X.dtype

    def _check_training_set(self, given: TrainingSet, reset: bool) -> TrainingSet:
        """Merges equal rows, so that k copies of a row and a weight of k give the same model."""
        self.check_parameters()
        table, dtype = self._table(given.X, reset)
        counts = check_counts(given.weights, len(table))
        counts = np.ones(len(table)) if counts is None else counts
        if counts.sum() < 2 and (self.weight_decay == "auto" or len(table) > 1):
            raise ValueError(
                "A fit takes more than 1 sample. A row whose sample_weight is k counts as k rows, "
                f"and these add up to {counts.sum():g}."
            )
        if reset:
            self._variables, self._relations = structure.find(
                table, counts, given.labels, dtype, frames.is_polars(given.X)
            )
        else:
            self._check_resumable()
        variables = self._variables
        codes, places = np.unique(variables.encode(table)[counts > 0], axis=0, return_inverse=True)
        counts = np.bincount(places, counts[counts > 0])
        return TrainingSet(CodedRows(codes, counts, variables.units, variables.sizes))

    def _prepare_to_change(self) -> None:
        super()._prepare_to_change()
        self.rbm_._prepare_to_change()

    def _recipe(self) -> dict[str, Any]:
        """Returns the parameters on which the result depends, and that can be compared."""
        ignored = ("verbose", "n_jobs", "random_state", "penalty")
        return {k: v for k, v in self.get_params(deep=False).items() if k not in ignored}

    def _check_resumable(self) -> None:
        for name, value in self._recipe().items():
            self._require_unchanged(name, value, self._fitted_recipe[name])

    def _plan(self, history: list[dict[str, Any]]) -> Plan:
        # Without numbers, held-out rows hardly show whether sharp modes have the right weights.
        is_auto = self.max_updates == self.weight_decay == "auto" and bool(self._variables.bins)
        is_old = bool(history) and "max_updates" not in history[0]  # an earlier release began it
        kind = DoublingPlan if is_auto and not is_old else Plan
        return kind(self.get_params(deep=False), self._variables, self._n_rows, self._seed, history)

    def _planned_epochs(self) -> int:
        return self._plan(self.history_).n_epochs

    def _rule_for(self, plan: Plan) -> TrainingSettings:
        return replace(
            self.rbm_._training_settings(),
            last_update=plan.n_updates,
            basis=self._variables.basis,
            decay_scale=plan.prior.scale if plan.prior else None,
        )

    def _fresh_rng(self) -> np.random.Generator:
        """Gives the same numbers on every call, so there is no state to save."""
        return np.random.default_rng(self._seed)

    def _start(self, rows: TrainingSet) -> None:
        self._seed = int(generator(self.random_state).integers(2**31))
        self._fitted_recipe, self._n_rows = self._recipe(), max(round(rows.X.total), 1)
        self._bracket: tuple[float, float] | None = None
        self._r_hat, self.rbm_ = 1.0, self._plan([]).new_rbm(rows.X)
        self.history_: list[dict[str, Any]] = []

    def _epochs(self, rows: TrainingSet) -> Iterator[dict[str, Any]]:
        if max(round(rows.X.total), 1) != self._n_rows:
            raise ValueError(f"This fit began on {self._n_rows} rows, and X has {rows.X.total:g}")
        while self._bracket is None:
            # The epoch works on a copy, so that Ctrl-C leaves the model as the last one did.
            rbm, trainer = self.rbm_, copy.deepcopy(self.rbm_._trainer)
            plan, bracket = self._plan(self.history_), None
            data, held_out = plan.split(rows.X)
            rule, budget = self._rule_for(plan), plan.n_updates
            n_updates = min(EPOCH_UPDATES, budget - trainer.n_updates)
            measures = train(trainer, data, rule, n_updates) if n_updates else {}
            record: dict[str, Any] = {
                "stage": "trial" if held_out else "final",
                "weight_decay": rbm.weight_decay,
                "prior": "cauchy" if rule.decay_scale else "gaussian",
                "max_updates": budget,
            }
            if trainer.n_updates == budget:
                assessment = Assessment(trainer.layer, ladder_of(trainer), data, self._fresh_rng())
                if held_out:
                    record["validation_score"] = assessment.held_out_score(held_out)
                    self.rbm_ = self._plan([*self.history_, record]).new_rbm(rows.X)
                else:
                    bracket = assessment.log_partitions() if self._needs_log_z else (0.0, 0.0)
                    self._r_hat = assessment.r_hat()
                    record["mean_gap"] = assessment.mean_gap()
                    ladder, rng = ladder_of(trainer), self._fresh_rng()
                    completer = Completer(trainer.layer, ladder, bracket[0], rng)
                    self._variables.powers = sharpness.fit(data, self._variables, completer)
            if measures:
                rbm._trainer = trainer
                rbm._record(**measures)
            record, self._bracket = self._record(**record, **measures), bracket
            if bracket:
                _warn_of_doubts(self._r_hat, abs(bracket[1] - bracket[0]), record["mean_gap"])
            yield record

    def _check_finished(self) -> None:
        check_is_fitted(self)
        if self._bracket is None:
            raise NotFittedError("This fit was interrupted. Finish it: fit_epochs(X, resume=True)")

    @property
    def categories_(self) -> list[list[Any]]:
        return self._variables.categories

    @property
    def relations_(self) -> list[str]:
        labels = self._variables.labels or range(self.n_features_in_)
        names = (repr(x) if isinstance(x, str) else f"column {x}" for x in labels)
        return self._relations.sentences(dict(enumerate(names)))

    @property
    def weight_decay_(self) -> float:
        return self.rbm_.weight_decay

    @property
    def log_partition_bracket_(self) -> tuple[float, float]:
        self._check_finished()
        assert self._bracket is not None
        return self._bracket

    @property
    def log_partition_(self) -> float:
        return self.log_partition_bracket_[0]

    @property
    def r_hat_(self) -> float:
        self._check_finished()
        return self._r_hat

    def encode(self, X: Any) -> Array:
        """X as `rbm_` takes it, but with NaN where an entry is missing."""
        check_is_fitted(self)
        codes = self._variables.encode(self._table(X)[0])
        return self._variables.units.from_codes(codes, "float32")

    @contextmanager
    def _completer(
        self, rng: np.random.Generator | None = None, effort: Effort = ROUGH
    ) -> Iterator[Completer]:
        self._check_finished()
        layer, ladder = self.rbm_.layer_, ladder_of(self.rbm_._trainer)
        with threads.in_kernels(self.n_jobs):
            yield Completer(layer, ladder, self.log_partition_, rng or self._fresh_rng(), effort)

    def score_samples(self, X: Any) -> Array:
        """Each row's log-likelihood, in nats. For an incomplete row, that of its known entries.

        A number counts by its density, per unit of its column.
        """
        with self._completer(effort=PRECISE) as completer:
            table = self._table(X)[0]
            scores = completer.log_probabilities(self._variables.encode(table, False))
        for _, bins, values in self._variables.binned(table):
            scores += np.nan_to_num(bins.log_densities(values))
        return scores

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def score_bracket(self, X: Any) -> tuple[float, float]:
        """`score` under the two estimates of log Z, the lower first."""
        score, (forward, reverse) = self.score(X), self.log_partition_bracket_
        other = score + (forward - reverse)
        return min(score, other), max(score, other)

    def score_cells(self, X: Any) -> Any:
        """Each entry's log-likelihood given the rest of its row, or NaN if it is missing."""
        with self._completer() as completer:
            table = self._table(X)[0]
            scores, _ = cells.judge(table, self._variables, completer)
        return frames.like(X, pd.DataFrame(scores, table.index, table.columns))

    def outliers(self, X: Any) -> Any:
        """A frame with a line for each row of X, the oddest first.

        `row` counts from 0, and `column` names the entry that the rest of its row makes least
        likely. `surprise` says how odd that entry is: at most one ordinary row in 100 scores over
        4.6, and one in 1,000 over 6.9. It is -log(p), where p is the probability that chance alone
        gives so odd an entry anywhere in the row.
        """
        with self._completer() as completer:
            table = self._table(X)[0]
            ranking = cells.ranking(table, cells.judge(table, self._variables, completer)[1])
        return frames.to_polars(ranking) if frames.is_polars(X) else ranking

    def sample(
        self,
        n_samples: int = 1,
        *,
        given: Mapping[Any, Any] | None = None,
        missing_like: Any = None,
        n_steps: int = 50,
        random_state: Any = None,
    ) -> Any:
        """Draw rows, in the form of the training data.

        `given` maps columns to the values that they keep. With a table as `missing_like`, entries
        are missing in its pattern, and otherwise none is. Copies of training's tempered chains each
        give a row every `n_steps` steps, so rows are not quite independent. `random_state`
        defaults to the model's.

        Each row is a new person. A column that identifies people, such as `patient_id` or `email`,
        gets new serial numbers or is left missing, unless it is categorical or `given`.
        """
        self._check_finished()
        check_scalar(n_samples, "n_samples", (int, np.integer), min_val=1)
        check_scalar(n_steps, "n_steps", (int, np.integer), min_val=1)
        rng, variables = self._generator_for(random_state), self._variables
        fixed, ladder = variables.fixed_entries(given or {}), ladder_of(self.rbm_._trainer)
        n_chains = ladder.visible.shape[1]
        codes = np.full((n_chains, len(variables.sizes)), -1)
        for i, entry in fixed.items():
            codes[:, i] = variables.codes(i, entry)
        clamp = Clamp.of_present(variables.units.from_codes(codes, "float32")) if fixed else None
        with threads.in_kernels(self.n_jobs):
            source = jumps.draws(self.rbm_.layer_, ladder, n_steps, rng, clamp)
            draws = [variables.units.codes(next(source)) for _ in range(0, n_samples, n_chains)]
        drawn = rng.permutation(np.concatenate(draws))[:n_samples]
        entries = variables.drawn_entries(drawn, rng)
        is_missing, is_made = np.zeros((n_samples, variables.n_columns), bool), drawn >= 0
        if missing_like is not None:
            real, own = variables.encode(self._table(missing_like)[0]), slice(variables.n_columns)
            [completed] = self._completed(real, 1, rng)
            is_missing = missing.draw_pattern(
                completed[:, own], real[:, own] < 0, drawn[:, own], rng
            )
        for i, entry in fixed.items():
            entries[i], is_missing[:, i], is_made[:, i] = entry.repeat(n_samples), False, False
        relations = structure.for_new_rows(self._relations, variables, fixed)
        numbers = relations.settled(variables.numbers_of(entries), is_made)
        structure.withhold_people(numbers, is_missing, variables, fixed)
        return variables.decode(numbers, is_missing)

    def _completed(self, codes: Array, n_draws: int, rng: np.random.Generator) -> Array:
        """Draws the missing entries of copies, which have the shape (copies, rows, columns)."""
        with self._completer(rng) as completer:
            chunks = completer.in_chunks(codes, n_draws)
            return np.concatenate([found.draws for _, found in chunks]).swapaxes(0, 1)

    def impute(self, X: Any, *, probabilities: bool = False) -> Any:
        """A copy of X with each missing entry's mean or likeliest category, given its row.

        The fillings obey `relations_`. A column that is a series in X is interpolated.

        With `probabilities`, 0/1 and ±1 data give each entry's probability of being 1. Other data
        gives a frame with a column for each pair of a column and a category or bin.
        """
        if not probabilities:
            return self._impute(X)
        with self._completer() as completer:
            table = self._table(X)[0]
            chunks = completer.in_chunks(self._filling(table).codes)
            joined = np.vstack([found.probabilities for _, found in chunks])
        result = self._variables.probabilities(joined, table)
        if result.columns.equals(table.columns):
            return frames.like(X, result)
        if frames.is_polars(X):
            return frames.to_polars(result.set_axis([f"{c} = {v}" for c, v in result], axis=1))
        return result

    def _guesses(self, codes: Array) -> Array:
        variables, guesses = self._variables, []
        with self._completer() as completer:
            for _, found in completer.in_chunks(codes):
                sharpened = sharpness.applied(found.probabilities, self.rbm_.data_mean_, variables)
                guesses.append(variables.best_guesses(sharpened))
        return np.vstack(guesses)

    def _filling(
        self, table: pd.DataFrame, context: pd.DataFrame | None = None, skips_unseen: bool = False
    ) -> Filling:
        if not skips_unseen:
            self._variables.check_seen(table)
        context = pd.DataFrame() if context is None else context
        return Filling(table, context, self._variables, self._relations, self._guesses)

    def _impute(self, X: Any, skips_unseen: bool = False) -> Any:
        self._check_finished()
        table, dtype = self._table(X)
        return frames.filled_like(X, self._filling(table, None, skips_unseen).best(), dtype)

    def draw_imputations(self, X: Any, n_draws: int = 20, *, random_state: Any = None) -> list[Any]:
        """Draw copies of X, in each of which a row's missing entries are one joint draw.

        If X has as many rows as the training data, or more, the model is briefly refitted on
        resampled rows of X, so that the copies also reflect the uncertainty of its weights.
        `random_state` defaults to the model's.
        """
        self._check_finished()
        check_scalar(n_draws, "n_draws", (int, np.integer), min_val=1)
        table, dtype = self._table(X)
        copies = self._drawn_copies(self._filling(table), n_draws, random_state)
        return [frames.filled_like(X, filled, dtype) for filled in copies]

    def _drawn_copies(
        self, filling: Filling, n_draws: int, random_state: Any = None
    ) -> list[pd.DataFrame]:
        rng, variables = self._generator_for(random_state), self._variables
        draws = self._completed(filling.codes, n_draws, rng)
        if len(filling.codes) < self._n_rows:
            copies = [variables.numbers_of(variables.drawn_entries(codes, rng)) for codes in draws]
        else:
            rule, trainer = self._rule_for(self._plan(self.history_)), self.rbm_._trainer
            with threads.in_kernels(self.n_jobs):
                copies = bootstrap.redraw(filling.known, draws, variables, trainer, rule, rng)
        return [filling.filled(numbers, rng) for numbers in copies]

    def transform(self, X: Any) -> Any:
        """Each hidden unit's probability of being on. A missing entry counts as its mean."""
        with self._completer() as completer:
            layer = self.rbm_.layer_
            units = slice(1, None, 2) if layer.units.is_binary else slice(None)
            chunks = completer.in_chunks(self._variables.encode(self._table(X)[0]))
            rows = (Batch(found.probabilities[:, units].astype(np.float32)) for _, found in chunks)
            return np.vstack(list(map(layer.hidden_means, rows)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns of `transform`."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array([f"rbmdensity{i}" for i in range(self.rbm_.n_components)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.transformer_tags.preserves_dtype = False, ["float32"]
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags


def _warn_of_doubts(r_hat: float, bracket: float, mean_gap: float) -> None:
    remedy = "Try more n_temperatures, a larger weight_decay or fewer n_components."
    doubts = []
    if r_hat > _MAX_R_HAT:
        doubts.append(
            f"Its chains do not mix (R-hat is {r_hat:.2f}), so its samples may have the modes in "
            f"the wrong proportions. {remedy}"
        )
    if bracket > _MAX_BRACKET:
        doubts.append(
            f"AIS and reverse AIS differ by {bracket:.1f} nats, and so may its scores. {remedy}"
        )
    if mean_gap > _MAX_MEAN_GAP:
        doubts.append(
            f"Some value's frequency in its samples is {mean_gap:.2f} or more from that in the "
            "data. Try more max_updates or n_chains."
        )
    for doubt in doubts:
        warnings.warn(
            f"This RBMDensity cannot be trusted. {doubt}", ConvergenceWarning, stacklevel=6
        )
