"""`wuti train`: runs the phases in order, skipping those that are done."""

import hashlib
import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from wuti.api import identify_pages
from wuti.corpus.crops import cut_characters
from wuti.corpus.labels import Split
from wuti.corpus.pages import load_split
from wuti.corpus.provenance import record_seen
from wuti.document.errors import TrainingError
from wuti.models.folder import CARD_FILE, CLASSIFIER_FILE, DETECTOR_FILE, ORIENTATION_FILE
from wuti.models.settings import SETTINGS_FILE, SHIPPED, Calibration, Settings
from wuti.pipeline import Pipeline
from wuti.training.calibration import calibrate
from wuti.training.card import add_recognizer_to_card, write_card
from wuti.training.classical import fit_classical
from wuti.training.evaluation import measure
from wuti.training.phases import Phases
from wuti.training.recipe import NETWORKS, Recipe
from wuti.training.tasks.hands.phase import train_hands
from wuti.training.tasks.recognizer.phase import TEXTS_FILE, RecognizerPhase
from wuti.training.workspace import Report, Workspace


def train(recipe: Recipe, out: Path, report: Report) -> dict[str, object]:
    """Builds a model folder in `out`. Returns its figures on the works that were set aside."""
    workspace = Workspace(out / "checkpoints")
    phases = Phases(recipe, workspace)
    if recipe.only_recognizer and not (recipe.corpus / TEXTS_FILE).exists():
        raise TrainingError(f"{recipe.corpus / TEXTS_FILE}: the recogniser needs this file of texts")
    if not workspace.record.exists():
        phases.check_inputs(report)
    _claim(out, workspace, _fingerprint(phases))
    try:
        with FileLock(workspace.folder / "lock", timeout=0):
            if recipe.only_recognizer:
                shutil.copytree(SHIPPED, out, dirs_exist_ok=True, copy_function=shutil.copyfile)
                figures: dict[str, object] = {}
            else:
                _run_rounds(phases, report)
                figures = _finish(phases, out, report)
            _add_recognizer(phases, out, report)
            return figures
    except Timeout:
        raise TrainingError(f"{out}: another run is training in this folder") from None


def _run_rounds(phases: Phases, report: Report) -> None:
    recipe, workspace = phases.recipe, phases.workspace
    if not workspace.glyphs.exists():
        report("ink masks", 0, 1)
        phases.gather_glyphs()
        report("ink masks", 1, 1)
    for round_number in range(1, recipe.rounds + 1):
        if (workspace.model(round_number) / SETTINGS_FILE).exists():
            continue
        if round_number > 1 and not workspace.boxes(round_number - 1).exists():
            phases.label_pages(round_number - 1, report)
        for network in NETWORKS:
            phases.train(network, round_number, report)
        Settings.write(workspace.model(round_number), Calibration())


def _finish(phases: Phases, out: Path, report: Report) -> dict[str, object]:
    """Calibrates the last round's model, and puts it in `out` with the papers' methods and its card."""
    recipe, (training, held) = phases.recipe, phases.pages()
    last = phases.workspace.model(recipe.rounds)
    phases.train_orientation(last / ORIENTATION_FILE, report)
    Settings.write(last, Calibration())
    pipeline, sources = Pipeline.from_folder(last), [page.source for page in held]
    calibration = calibrate(held, [result.deciding_scores for result in identify_pages(pipeline, sources)], recipe.seed)
    figures = measure(held, list(identify_pages(replace(pipeline, calibration=calibration), sources)))
    for name in (DETECTOR_FILE, CLASSIFIER_FILE, ORIENTATION_FILE):
        shutil.copyfile(last / name, out / name)
    written = [page for page in training if page.script]
    dataset = cut_characters(pipeline, written, partial(report, "the papers' features"))
    if missing := dataset.missing_scripts():
        report(f"no strokes or structure method, for want of characters in {' and '.join(missing)} pages", 1, 1)
    else:
        fit_classical(dataset, cut_characters(pipeline, held, lambda *_: None), held, recipe.seed, out)
    train_hands(recipe, phases.workspace, replace(pipeline, calibration=calibration), out, report)
    record_seen(load_split(recipe.corpus, Split.TRAIN), phases.works_of_characters(), out)
    write_card(out / CARD_FILE, recipe, Settings.write(out, calibration), training, held, figures)
    return figures


def _add_recognizer(phases: Phases, out: Path, report: Report) -> None:
    recipe, calibration = phases.recipe, Settings.load(out).calibration
    if not (recipe.corpus / TEXTS_FILE).exists():
        report(f"no recogniser, for want of {TEXTS_FILE}: this model reads with the shipped one", 1, 1)
        return
    folders = ["characters", *(it.name for it in recipe.corpus.glob("more-characters"))]
    characters = (character for folder in folders for character in phases.characters(folder))
    phase = RecognizerPhase(recipe, phases.workspace, report)
    facts = phase.run(Pipeline.from_folder(out), characters, *phases.pages(), out)
    add_recognizer_to_card(out / CARD_FILE, recipe, Settings.write(out, calibration), facts)


def _fingerprint(phases: Phases) -> dict[str, object]:
    """What must stay the same for a run to be resumed. More rounds may be added."""
    recipe = phases.recipe
    labels = [(page.file.name, page.script, page.also, page.work) for page in phases.pages()[0]]

    def digest(folder: Path | None) -> str:
        files = sorted(file for file in folder.rglob("[!.]*") if file.is_file()) if folder else []
        return hashlib.sha256(json.dumps([(file.name, file.stat().st_size) for file in files]).encode()).hexdigest()

    return {
        "seed": recipe.seed,
        "effort": recipe.effort,
        "list of pages": hashlib.sha256(json.dumps(labels).encode()).hexdigest(),
        "set of characters": digest(recipe.corpus / "characters"),
        "set of fonts": digest(recipe.fonts),
        "set of photos": digest(recipe.photos),
        "set of brush fonts": recipe.brush_fonts and digest(recipe.brush_fonts),
        "choice of parts": recipe.only_recognizer or None,
    }


def _claim(out: Path, workspace: Workspace, fingerprint: dict[str, object]) -> None:
    """Refuses a folder that holds anything but this very run: nothing of the user's is overwritten."""
    if workspace.record.exists():
        stored = json.loads(workspace.record.read_bytes())
        if changed := [name for name, value in fingerprint.items() if stored.get(name) != value]:
            raise TrainingError(f"{out} holds a run with another {' and '.join(changed)}; give a new --out folder")
    elif out.exists() and any(out.iterdir()):
        raise TrainingError(f"{out} is not empty and holds no training run; give a new --out folder")
    else:
        workspace.folder.mkdir(parents=True)
        workspace.record.write_text(json.dumps(fingerprint), encoding="utf-8")
