"""Every setting of a run. The defaults suit an 8B model; a profile changes what its model needs."""

from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from docjury.values.locales import locale_name
from docjury.verify.calibration import UNFITTED, Calibration


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _one_or_many(value: Any) -> Any:
    return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


def ledger_name(given: object) -> str | None:
    """None where the ledger is switched off."""
    return None if not given or str(given).lower() in ("none", "false") else str(given)


class Orca(Group):
    lite: bool = False
    thinker: bool = True
    specialists: bool = True
    router: bool = True
    orchestrator: bool = True
    masking: bool = True
    stress_test: bool = True
    debate: bool = True
    sanity_checker: bool = True
    force_debate: bool = False
    argue_thinker: bool = True
    vetoes: bool = True
    proofread: bool = True
    mask_threshold: int = Field(0, ge=0)
    max_specialists: int | None = Field(None, ge=1, le=9)
    untrained_specialists: int = Field(3, ge=1, le=9)
    router_floor: float | None = Field(None, gt=0, le=1)
    router_temperature: float = Field(0.9, gt=0)
    stress_turns: int = Field(2, ge=1, le=10)
    debate_turns: int = Field(3, ge=1, le=10)

    def specialist_cap(self, *, trained: bool) -> int:
        return self.max_specialists or (3 if trained else self.untrained_specialists)

    @model_validator(mode="after")
    def _someone_answers(self) -> Self:
        if not (self.thinker or self.specialists):
            raise ValueError(
                "with both the thinker and the specialists off, no agent answers. Turn one of them on"
            )
        return self


class Mact(Group):
    plans: int = Field(2, ge=1, le=16)
    candidates: int = Field(2, ge=1, le=16)
    corrections: int = Field(3, ge=0, le=3)
    analogies: bool = True
    judge: bool = True
    answerer: bool = True
    vetoes: bool = True
    check_sums: bool = True
    resume_at_slip: bool = False
    second_look: bool = True
    single_agent: bool = False
    judge_min_tokens: int = Field(512, ge=0)
    judge_continuations: int = Field(1, ge=0, le=32)
    mistake_characters: int = Field(400, ge=1, le=2000)
    flag_probability: float = Field(0.0, ge=0, le=1)
    max_steps: int = Field(6, ge=1, le=20)
    tool_turns: int = Field(4, ge=0, le=20)
    step_tokens: int | None = Field(None, ge=1)
    temperature: float = Field(0.7, gt=0, le=2)
    tools: list[str] = []

    _listed = field_validator("tools", mode="before")(_one_or_many)


class Vote(Group):
    n: int = Field(5, ge=1, le=64)
    temperature: float = Field(0.7, gt=0, le=2)


Way = Literal[
    "choice",
    "proofread",
    "text_only",
    "second_reader",
    "page_text",
    "mact",
    "lookup",
    "key_rows",
    "image_only",
    "zoom",
    "more_text",
    "orca",
]


class Auto(Group):
    sure: float = Field(0, ge=0, le=1)
    ways: list[Way] = [
        *("choice", "proofread", "text_only", "second_reader"),
        *("page_text", "mact", "orca", "zoom", "lookup", "more_text"),
    ]
    hand_over_below: float = Field(1.0, ge=0, le=1)

    _listed = field_validator("ways", mode="before")(_one_or_many)


class Extract(Group):
    split: bool = True
    geometry: bool = True
    model: bool = True
    attachment: bool = True
    label_judge: bool = True
    second_reading: bool = True
    corrections: int = Field(3, ge=0, le=3)
    heed_model: bool = True
    lessons: bool = True


class Search(Group):
    """Unset, each is on for every graph but the baselines, which gain no calls."""

    model: bool | None = None
    sweep: bool | None = None


class Budget(Group):
    calls: int | None = Field(None, ge=1)
    seconds: float = Field(600, gt=0)


class Settings(Group):
    profile: str
    base_url: str | None = None
    model: str | None = None
    second_base_url: str | None = None
    second_model: str | None = None
    limits: dict[str, Any] = {}
    locale: str | None = None
    ledger: str | None = "default"
    page_text: bool | None = None
    reader_tokens: int | None = Field(None, ge=1)
    closing_figure: bool = False
    page_rounds: int = Field(3, ge=1, le=20)
    search: Search = Search()
    budget: Budget = Budget()
    orca: Orca = Orca()
    mact: Mact = Mact()
    vote: Vote = Vote()
    auto: Auto = Auto()
    extract: Extract = Extract()
    label_judge: bool = True
    calibration: Calibration | None = None
    replies: Path | None = None
    private_servers: bool = False
    fingerprint: str = ""

    @field_validator("base_url", "second_base_url")
    @classmethod
    def _no_secret(cls, url: str | None) -> str | None:
        if url and "@" in urlsplit(url if "//" in url else f"//{url}").netloc:
            raise ValueError("settings are stored with each run, so give a key in DOCJURY_API_KEY instead")
        return url or None

    @field_validator("locale")
    @classmethod
    def _known_locale(cls, name: str | None) -> str | None:
        return locale_name(name) if name else None

    _ledger = field_validator("ledger", mode="before")(ledger_name)

    def call_budget(self) -> int:
        """As set, or else room for ORCA's longest run and for every MACT path at this scale."""
        return self.budget.calls or 100 + 50 * self.mact.plans * (1 + self.mact.candidates)

    def calibration_for(self, graph: str) -> Calibration:
        """The profile's or the user's fit, if it was made for this graph."""
        return self.calibration if self.calibration and self.calibration.graph == graph else UNFITTED
