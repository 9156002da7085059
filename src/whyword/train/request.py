"""Step 1 of `fit`: check the settings and the rows, before any long work."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.utils import check_random_state

from whyword.data.dataset import Dataset, prepare
from whyword.errors import InputError
from whyword.extras import require
from whyword.model.targets import Target
from whyword.progress import Reporter
from whyword.settings import Settings, network_settings
from whyword.teaching.sources import teacher_of
from whyword.teaching.taught_rows import prepare_taught
from whyword.teaching.teacher import Teacher
from whyword.train.unread import Unread, unread_in, with_blanks

log = logging.getLogger("whyword")


class Request(NamedTuple):
    data: Dataset
    settings: Settings
    unread: Unread
    networks: bool | None  # whether the settings ask for them or rule them out. None leaves it to the rows.
    teacher: Teacher | None
    seed: int
    device: str
    progress: Reporter | None
    checkpoint: str | Path | None
    cache: str | Path | None  # of the frozen encoder's states
    columns: tuple[str, ...]  # of the table that the texts were joined from, if they were several


def check(
    params: Mapping[str, Any],
    kind: type[Target],
    texts: Any,
    labels: Any,
    *,
    teacher: Any = None,
    progress: Reporter | None = None,
    checkpoint: str | Path | None = None,
    cache: str | Path | None = None,
    **options: Any,
) -> Request:
    """`params` are an estimator's. The other options are `prepare`'s."""
    settings, device = Settings.resolve(**{name: params[name] for name in Settings.model_fields}), params["device"]
    try:
        seed = int(check_random_state(params["random_state"]).randint(2**31))
    except ValueError as error:
        raise InputError(f"The seed (random_state) is not usable: {error}.") from None
    require("Training", "torch")
    columns = getattr(texts, "joined_from", ())
    options |= {"settings": settings, "kind": kind, "seed": seed}
    texts = with_blanks(texts, settings)
    if teacher is not None:
        from whyword.players.devices import torch_device

        torch_device(device)  # A teacher's answers may cost money, so this is refused before it is asked.
        teacher = teacher_of(teacher, regression=not kind.scored, device=device)
        data = prepare_taught(texts, labels, teacher, progress=progress, **options)
        teacher = None if data.vouched >= {*data.rows, *data.dev_rows} else teacher  # It had nothing to add.
    else:
        data = prepare(texts, labels, **options)
    for notice in data.notices:
        log.warning(notice)
    networks = _wants_networks(params, settings)
    unread = unread_in(data, settings, seed)
    return Request(data, settings, unread, networks, teacher, seed, device, progress, checkpoint, cache, columns)


def _wants_networks(params: Mapping[str, Any], settings: Settings) -> bool | None:
    given = network_settings(params)
    if settings.encoder != "ngrams":
        return True if given or settings.encoder not in ("auto", "frozen") else None
    if unused := [name for name in given if name not in ("adversary", "introspect", "selection")]:
        log.warning(f"encoder='ngrams' trains no network, so these settings do nothing: {', '.join(unused)}.")
    return False
