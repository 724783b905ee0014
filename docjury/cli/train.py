"""`docjury train`. Data is checked before torch is imported, and nothing here needs it until then."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from docjury.cli.options import BaseUrlOption, JsonOption, SetOption, assignments
from docjury.cli.terminal import plain
from docjury.training.errors import TrainingError

if TYPE_CHECKING:
    from docjury.training.recipe import Recipe

R = TypeVar("R", bound="Recipe")

app = typer.Typer(
    no_args_is_help=True, help="Train a LoRA adapter for an agent. The same command resumes it."
)


def _option(text: str, default: object = False, *names: str) -> Any:
    """The defaults live in the recipes, so that Python callers get them too. This only shows them."""
    return typer.Option(*names, help=text, show_default=str(default) if default is not False else False)


Out = Annotated[Path, _option("The adapter's folder.")]
Model = Annotated[
    str | None, _option("The model to train: a hub name or a folder.", "--profile's, else the paper's")
]
Profile = Annotated[str | None, _option("The profile that the adapter is for: a name or a TOML file.")]
Evaluations = Annotated[
    list[Path], typer.Argument(metavar="EVALUATION...", help="Folders of `docjury eval`.")
]
Rank = Annotated[int | None, _option("LoRA's rank.", 32)]
Alpha = Annotated[int | None, _option("LoRA's alpha.", 64)]
Dropout = Annotated[float | None, _option("LoRA's dropout.", 0.1)]
MaxSteps = Annotated[int | None, _option("Train for this many steps, whatever --epochs says.")]
BatchSize = Annotated[int | None, _option("Examples in a step, over all GPUs.", 16)]
MicroBatch = Annotated[
    int | None, _option("Examples on a GPU at a time.", "1, or all if they are questions alone")
]
Seed = Annotated[int | None, _option("Seeds the split, the adapter and the order.", 0)]


def _recipe(kind: type[R], given: dict[str, Any], **chosen: Any) -> R:
    """A recipe from the options that were given, which carry its fields' names."""
    from pydantic import ValidationError

    try:
        return kind(**{key: given[key] for key in kind.model_fields if given.get(key) is not None} | chosen)
    except ValidationError as error:
        problems = (
            "".join(f"--{str(name).replace('_', '-')}: " for name in problem["loc"][:1])
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise TrainingError("; ".join(problems) + ".") from None


@contextmanager
def _training(model: str) -> Iterator[None]:
    """The trainers print their progress, which belongs on standard error."""
    if missing := [name for name in ("torch", "transformers", "peft", "trl") if not find_spec(name)]:
        raise TrainingError(
            f"Training needs {', '.join(missing)}. In docjury's checkout, run: pip install '.[train]'"
        )
    print(f"Training {plain(model)}. If this stops, the same command resumes it.", file=sys.stderr)
    with redirect_stdout(sys.stderr):
        yield


def _report(card: dict[str, Any] | None, out: Path, as_json: bool) -> None:
    from docjury.training.summary import summary

    if card:
        print(json.dumps(card, indent=2) if as_json else plain(summary(card, out)))


@app.command()
def router(
    data: Annotated[Path, typer.Argument(metavar="QUESTIONS.jsonl", help="Questions with their types.")],
    out: Out,
    test: Annotated[Path | None, _option("Questions to route, into predictions.jsonl in the folder.")] = None,
    model: Model = None,
    profile: Profile = None,
    settings: SetOption = None,
    epochs: Annotated[float | None, _option("Passes over the data.", 4)] = None,
    max_steps: MaxSteps = None,
    learning_rate: Annotated[float | None, _option("The peak of the cosine schedule.", "5e-4")] = None,
    batch_size: BatchSize = None,
    micro_batch: MicroBatch = None,
    rank: Rank = None,
    alpha: Alpha = None,
    dropout: Dropout = None,
    folds: Annotated[int | None, _option("Stratified folds of whole pages.", 10)] = None,
    fold: Annotated[int | None, _option("The fold that is held out to choose the floor.", 0)] = None,
    page_text: Annotated[bool, _option("Show each page's text after its image.")] = False,
    augment: Annotated[bool, _option("Vary the pages' tilt and contrast, and use paraphrases.", "on")] = True,
    back_translate: Annotated[bool | None, _option("Make paraphrases.", "on for the paper's model")] = None,
    translators: Annotated[
        tuple[str, str] | None,
        _option("Translation models, there and back.", "Helsinki-NLP's, through German"),
    ] = None,
    save_steps: Annotated[int | None, _option("Steps between checkpoints.", 50)] = None,
    seed: Seed = None,
    as_json: JsonOption = False,
) -> None:
    """Train ORCA's router on questions labelled with the nine types, and choose its floor."""
    given = dict(locals())
    from docjury.api import choose_settings
    from docjury.nodes.workspace import workspace
    from docjury.training.choices import base_model, paper_model
    from docjury.training.router.job import TRANSLATORS, RouterRecipe, prepare

    model = base_model("router", model, profile)
    if back_translate is None:
        back_translate = bool(translators) or model == paper_model("router")
    pair = (translators or TRANSLATORS) if back_translate else None
    recipe = _recipe(RouterRecipe, given, model=model, translators=pair)
    job = prepare(
        data, test, out, recipe, workspace(choose_settings(profile, None, None, assignments(settings)))
    )
    with _training(model):
        from docjury.training.router.train import train_router

        card = train_router(job)
    _report(card, out, as_json)


@app.command()
def sft(
    evaluations: Evaluations,
    role: Annotated[
        str,
        _option(
            "planner, executor, judge, answerer, one such as table_specialist, or specialist for all nine."
        ),
    ],
    out: Out,
    model: Model = None,
    profile: Profile = None,
    epochs: Annotated[float | None, _option("Passes over the data.", 2)] = None,
    max_steps: MaxSteps = None,
    learning_rate: Annotated[float | None, _option("The peak of the cosine schedule.", "1e-4")] = None,
    batch_size: BatchSize = None,
    micro_batch: MicroBatch = None,
    rank: Rank = None,
    alpha: Alpha = None,
    dropout: Dropout = None,
    held_out: Annotated[
        float | None, _option("The share of documents kept to measure the loss.", 0.1)
    ] = None,
    save_steps: Annotated[int | None, _option("Steps between checkpoints.", 50)] = None,
    seed: Seed = None,
    as_json: JsonOption = False,
) -> None:
    """Train a role on the stored runs of an evaluation."""
    given = dict(locals())
    from docjury.training.choices import SFT_ROLES, base_model, role_named
    from docjury.training.roles.evaluations import read_runs
    from docjury.training.roles.sft_job import SftRecipe, prepare

    role = role_named(role, SFT_ROLES)
    recipe = _recipe(SftRecipe, given, model=base_model(role, model, profile))
    job = prepare(read_runs(evaluations), role, out, recipe)
    with _training(recipe.model):
        from docjury.training.roles.sft import train_sft

        card = train_sft(job)
    _report(card, out, as_json)


@app.command()
def grpo(
    evaluations: Evaluations,
    role: Annotated[str, _option("planner, executor, judge or answerer.")],
    out: Out,
    adapter: Annotated[Path | None, _option("The role's supervised adapter, to start from.")] = None,
    model: Model = None,
    profile: Annotated[
        str | None, _option("The profile that serves the other agents.", "each run's own")
    ] = None,
    base_url: BaseUrlOption = None,
    settings: SetOption = None,
    own_weight: Annotated[float | None, _option("The weight of the agent's own reward.", 1)] = None,
    global_weight: Annotated[float | None, _option("The weight of the final answer's reward.", 1)] = None,
    outcome_model: Annotated[
        str | None, _option("A model that scores the final answer.", "the gold answer")
    ] = None,
    group: Annotated[int | None, _option("Replies sampled for each prompt.", 8)] = None,
    temperature: Annotated[float | None, _option("For sampling them.", 1)] = None,
    max_tokens: Annotated[int | None, _option("The longest reply.", "the role's limit in the runs")] = None,
    kl: Annotated[float | None, _option("The penalty for straying from the starting model.", 0.04)] = None,
    epochs: Annotated[float | None, _option("Passes over the prompts.", 1)] = None,
    max_steps: MaxSteps = None,
    learning_rate: Annotated[float | None, _option("The peak of the cosine schedule.", "1e-5")] = None,
    batch_size: Annotated[int | None, _option("Replies in a step, over all GPUs.", "two groups")] = None,
    micro_batch: MicroBatch = None,
    rank: Rank = None,
    alpha: Alpha = None,
    save_steps: Annotated[int | None, _option("Steps between checkpoints.", 10)] = None,
    seed: Seed = None,
    as_json: JsonOption = False,
) -> None:
    """Train one of MACT's agents by GRPO, with its own reward and the whole graph's."""
    given = dict(locals())
    from docjury.training.choices import MACT_ROLES, adapter_model, base_model, role_named
    from docjury.training.roles.evaluations import read_runs
    from docjury.training.roles.grpo_job import GrpoRecipe, prepare

    role = role_named(role, MACT_ROLES)
    if adapter:
        if rank or alpha:
            raise TrainingError("--adapter has its own rank and alpha. Leave out --rank and --alpha.")
        given |= {"adapter": str(adapter.resolve())}
        trained_on = adapter_model(adapter, role)
        model = model or trained_on
    if group and batch_size is None:
        given["batch_size"] = 2 * group
    recipe = _recipe(GrpoRecipe, given, model=base_model(role, model, profile))
    servers = {key: value for key, value in {"profile": profile, "base_url": base_url}.items() if value}
    job = prepare(read_runs(evaluations), role, out, recipe, assignments(settings) | servers)
    with _training(recipe.model):
        from docjury.training.roles.grpo import train_grpo

        card = train_grpo(job)
    _report(card, out, as_json)
