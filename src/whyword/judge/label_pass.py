"""One pass of a model of several labels over the audited rows, from which each label takes its own part."""

import numpy as np

from whyword.arrays import Array, Ints
from whyword.explanation import Findings
from whyword.judge.audited_rows import AuditedRows
from whyword.judge.folds import Folds
from whyword.judge.measuring import Observed
from whyword.judge.terms import Terms
from whyword.model.decider import CELLS
from whyword.model.findings import FindingsModel
from whyword.model.targets.several import UNKNOWN

PLAIN_ROWS = 400  # the least that a label's sample takes of the rows where it neither is nor was found


class LabelPass:
    """`coded` and the decisions are [rows, questions]. `masks` has the closest evidence for each `audited` question."""

    def __init__(
        self, model: FindingsModel, given: AuditedRows, coded: Array, folds: Folds, audited: list[int]
    ) -> None:
        decider, target, reading = model.decider, model.target, model.reader.rows(given.rows)
        self.target, self.reading, self.coded, self.folds, batch = target, reading, coded, folds, reading.batch
        self.findings: list[Findings] = []
        masks = np.empty((len(audited), len(batch.ids)), bool)
        self.outputs, self.full_outputs = outputs = np.empty((2, len(batch), target.width), np.float32)
        for rows, _ in batch.parts_of(CELLS // len(target.questions)):
            part = reading.take(rows)
            choice = model.choose(part, closest=True)
            self.findings += model.describe(part, choice)
            masks[:, batch.words_of(rows)] = choice.mask[:, audited].T
            outputs[:, rows] = choice.outputs, choice.full_outputs
        self.masks, self.terms = dict(zip(audited, masks, strict=True)), Terms.of(reading, model.reader.ignored)
        self.decided, self.decided_in_full = (target.decide(target.values(own)) for own in outputs)
        self.uncut = decider.outputs(batch, "probe") if audited and "probe" in decider.roles else None

    def part(self, question: int, rng: np.random.Generator) -> tuple[Ints, Observed]:
        """Every row that has the label or was found to, so that its F1 is exact, and a weighted sample of the rest.

        So the work for all labels grows with the decisions, and not with rows times labels.
        """
        coded, columns = self.coded[:, question], slice(*self.target.bounds[question : question + 2])
        plain = (coded == 0) & (self.decided[:, question] == 0) & (self.decided_in_full[:, question] == 0)
        weights = (~plain & (coded != UNKNOWN)).astype(float)
        sample = rng.permutation(np.flatnonzero(plain))[: max(PLAIN_ROWS, np.count_nonzero(weights))]
        weights[sample] = plain.sum() / max(len(sample), 1)
        rows = np.flatnonzero(weights)
        return rows, Observed(
            reading=self.reading.take(rows),
            terms=self.terms.take(rows),
            folds=self.folds.take(rows),
            coded=coded[rows],
            weights=weights[rows],
            mask=self.masks[question][self.reading.batch.words_of(rows)],
            outputs=self.outputs[rows, columns],
            full_outputs=self.full_outputs[rows, columns],
            absent=0,
            uncut=None if self.uncut is None else self.uncut[rows, columns],
        )
