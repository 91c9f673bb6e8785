"""Which model is best, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from inpaintkit.bench.summary import Report
from inpaintkit.interfaces import Score
from inpaintkit.scores import merit

FEWEST, FEW = 6, 30  # below six pictures, no paired test reaches the 5% level


def ordered(rows: list[Report], score: Score) -> list[Report]:
    """The best first."""
    return [rows[n] for n in np.argsort(-merit(score, np.array([row[score.key] for row in rows], float)), stable=True)]


def deciding(rows: list[Report], scores: list[Score]) -> list[Score]:
    """The tested scores that were measured, with the one that ranks first."""
    measured = [score for score in scores if score.priority and any(row[score.key] is not None for row in rows)]
    return sorted(measured, key=lambda score: -score.priority)


@dataclass
class Ranking:
    """Of the rows of one dataset and bin."""

    rows: list[Report]
    scores: list[Score]
    comparisons: list[Report]
    pictures: int

    def __post_init__(self) -> None:
        self.score, *self.others = deciding(self.rows, self.scores)
        self.rows = ordered(self.rows, self.score)

    def _test(self, first: Report, second: Report) -> Report:
        wanted = first["dataset"], first["bin"], self.score.key, {first["model"], second["model"]}
        found = (t for t in self.comparisons if (t["dataset"], t["bin"], t["score"], set(t["models"])) == wanted)
        return next(found, {"p": None, "better": None})

    def beats_next(self, place: int) -> str:
        if place + 1 == len(self.rows):
            return ""
        test = self._test(*self.rows[place : place + 2])
        if self.pictures < FEWEST:
            return "cannot tell"
        if test["p"] is None:
            return "needs seeds" if "runs" in self.rows[place] else "cannot tell"
        answer = "yes" if test["better"] == self.rows[place]["model"] else "cannot tell"
        return f"{answer}, p<0.001" if test["p"] < 0.001 else f"{answer}, p={test['p']:.{3 - (test['p'] > 0.1)}f}"

    def verdict(self) -> str:
        (best, *rest), heading = self.rows, self.score.heading
        name, tests = best["model"], {row["model"]: self._test(best, row) for row in rest}
        if not rest:
            return ""
        if self.pictures < FEWEST:
            return f"Too few pictures to tell which is best: {self.pictures}, where a test needs {FEWEST}."
        if all(test["p"] is None for test in tests.values()):
            return f"{name} has the best {heading}, but one run of a recipe cannot tell it from luck. Add seeds."
        untested = [other for other, test in tests.items() if test["p"] is None and "runs" in best]
        level = [other for other, test in tests.items() if test["better"] != name and other not in untested]
        text = f"{name} is best by {heading}, and beats each of the others{' that were tested' * bool(untested)}."
        if level:
            text = f"No clear winner by {heading}: {name} leads, but cannot be told from {' or '.join(level)}."
        if untested:
            text += f" Add seeds to test it against {', '.join(untested)}."
        for score in self.others:
            if (leader := ordered(self.rows, score)[0]["model"]) != name:
                text += f" By {score.heading}, {leader} leads."
        return text + f" This rests on only {self.pictures} pictures." * (self.pictures < FEW)
