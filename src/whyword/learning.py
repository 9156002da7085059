"""The steps of `fit`, from an estimator's parameters and the caller's rows to a model."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.utils import check_random_state

from whyword.data.dataset import Dataset, prepare
from whyword.errors import InputError
from whyword.extras import require
from whyword.judge.fidelity import fidelity
from whyword.model.targets import Target
from whyword.model.trained import Model
from whyword.progress import Reporter
from whyword.settings import Settings
from whyword.teaching.sources import teacher_of
from whyword.teaching.taught_rows import prepare_taught


class Learned(NamedTuple):
    data: Dataset
    model: Model
    judged: Model  # as in `Fitted`


def learn(
    params: Mapping[str, Any],
    kind: type[Target],
    texts: Any,
    labels: Any,
    *,
    teacher: Any = None,
    progress: Reporter | None,
    checkpoint: str | Path | None,
    **options: Any,
) -> Learned:
    """The other options are `prepare`'s."""
    settings, device = Settings.resolve(**{name: params[name] for name in Settings.model_fields}), params["device"]
    try:
        seed = int(check_random_state(params["random_state"]).randint(2**31))
    except ValueError as error:
        raise InputError(f"The seed (random_state) is not usable: {error}.") from None
    options |= {"settings": settings, "kind": kind, "seed": seed}
    if teacher is not None:
        teacher = teacher_of(teacher, regression=not kind.scored, device=device)
        data = prepare_taught(texts, teacher, labelled=labels is not None, progress=progress, **options)
    elif labels is None:
        raise InputError("fit needs labels, as in fit(texts, labels), or a model to learn from, with teacher=.")
    else:
        data = prepare(texts, labels, **options)
    for notice in data.notices:
        logging.getLogger("whyword").warning(notice)

    require("Training", "torch")
    from whyword.train.fitting import fit_model

    model, judged = fit_model(
        data, settings, teacher=teacher, seed=seed, device=device, progress=progress, checkpoint=checkpoint
    )
    if teacher is not None and not model.held_out["interrupted"]:
        try:
            model.held_out.update(fidelity(judged, teacher, data.dev_rows, data.dev_labels, progress))
        except KeyboardInterrupt:
            model.held_out["interrupted"] = True
    return Learned(data, model, judged)
