"""All of `fit`, on one page."""

from typing import TYPE_CHECKING, Any

from whyword.compiling import compile_loops
from whyword.train.request import check

if TYPE_CHECKING:
    from whyword.train.measuring import Fitted


def fit(*arguments: Any, **options: Any) -> "Fitted":
    """Takes what `check` does. After Ctrl-C the model is finished as far as it came, and says `interrupted`."""
    request = check(*arguments, **options)  # 1. Refuse what cannot be used, and hold some rows out.

    # These load torch, which a refusal need not wait for.
    from whyword.players.devices import torch_device, training_on
    from whyword.train.job import split
    from whyword.train.measuring import measure
    from whyword.train.scorers import Scorers

    compile_loops()
    with training_on(torch_device(request.device), request.seed):
        job = split(request)  # 2. Read the texts, and split the rows into folds.
        scorers = Scorers(job)
        while True:
            try:
                scorers.learn()  # 3. N-grams, and the encoder and the networks where they help.
                tuned = scorers.tune()  # 4. Weights, ranking, size and calibration, on rows that they have not seen.
                judged, final = scorers.refit(tuned)  # 5. The linear scorers learn from all labelled rows.
                return measure(job, scorers, judged, final)  # 6. The figures are from before they did.
            except KeyboardInterrupt:
                if not scorers.stop_early():
                    raise
