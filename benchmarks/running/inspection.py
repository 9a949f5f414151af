"""What the report shows of a trained encoder besides its scores. It is kept in the job's folder."""

from dataclasses import asdict
from pathlib import Path

from sklearn.decomposition import PCA

from fanstyle.benchmarks.running.evaluation import Problem
from fanstyle.benchmarks.scoring.metrics import macro_scores
from fanstyle.benchmarks.scoring.summary import INSPECTION
from fanstyle.core.storage.files import write_json
from fanstyle.core.storage.versions import FORMAT_VERSION
from fanstyle.models.encoder.probe import Probe
from fanstyle.models.encoder.system import Encoder

_POINTS = 400


def inspect_encoder(encoder: Encoder, problem: Problem, folder: Path) -> None:
    tested = [row for rows in problem.tests.values() for row in rows]
    shown = tested[:: max(1, len(tested) // _POINTS)]
    own_domains = None
    if problem.instance.design.is_balanced:  # elsewhere the author would give the domain away
        probe = Probe(encoder).fit(problem.texts(problem.train), problem.domains.of(problem.train))
        scores = macro_scores(problem.domains.of(tested), probe.predict(problem.texts(tested)))
        own_domains = scores["macro_accuracy"]
    points = PCA(min(2, len(shown))).fit_transform(encoder.transform(problem.texts(shown))).astype(float)
    inspection = {
        "format_version": FORMAT_VERSION,
        "history": list(map(asdict, encoder.history)),
        "best_epoch": encoder.best_epoch,
        "own_domains": own_domains,
        "points": {"x": points[:, 0].round(3).tolist(), "y": points[:, -1].round(3).tolist()}
        | {column: [row[column] for row in shown] for column in ("author", "fandom")},
    }
    write_json(folder / INSPECTION, inspection)
