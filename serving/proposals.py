"""What this machine could answer with: a server that runs already, or a profile that suits its hardware."""

from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from docjury.serving import local_servers
from docjury.serving.commands import vllm_program
from docjury.serving.default_profile import running_profile
from docjury.serving.driver import NEEDED, too_old_driver, what_to_do
from docjury.serving.gpu_fit import QWEN3_5_PROFILES, best_gpu, largest_fit
from docjury.serving.gpus import visible_gpus
from docjury.serving.launch import loopback_url
from docjury.serving.local_servers import LocalModel
from docjury.serving.profiles import Profile, api_root, built_in_profiles, load_profile
from docjury.serving.weights import download_size, served_name

_MODELS_PER_SERVER = 5
_NO_KEY = "DOCJURY_NEVER_SET"


@dataclass(frozen=True)
class Proposal:
    description: str
    profile: str | None = None
    base_url: str | None = None
    model: str | None = None
    found: bool = False
    """A server that docjury came upon, and that the user did not name."""

    def settings(self) -> dict[str, str | None]:
        return {"profile": self.profile, "base_url": self.base_url, "model": self.model}

    def profile_to_check(self) -> Profile:
        profile = load_profile(self.profile or "gpu")
        if not self.base_url:
            return profile.with_model(self.model) if self.model else profile
        profile = profile.at(self.base_url, self.model)
        if not self.found:
            return profile
        keyless = {name: s.model_copy(update={"api_key_env": _NO_KEY}) for name, s in profile.servers.items()}
        return profile.model_copy(update={"servers": keyless})


@dataclass(frozen=True)
class Survey:
    proposals: list[Proposal]
    """The best first."""
    notes: list[str]
    """What was seen, and what was left out."""


def named(profile: str | None, base_url: str | None, model: str | None) -> Proposal:
    """The user's own choice, in a form that holds in any folder."""
    if profile and profile not in built_in_profiles():
        profile = str(Path(profile).expanduser().resolve())
    if base_url:
        base_url = ",".join(map(api_root, base_url.split(",")))
        return Proposal(f"{model or 'The model'} at {base_url}", profile, base_url, model)
    server = Proposal("", profile, None, model).profile_to_check().server_for("reader")
    engine = {"vllm": "on vLLM", "embedded": "on llama.cpp", "external": f"at {', '.join(server.url)}"}
    description = f"Profile {profile}: {server.model or 'the model'} {engine[server.engine]}"
    if size := download_size(server):
        description += f", downloads {size}"
    if server.engine == "vllm" and too_old_driver(vllm_found=bool(vllm_program())):
        description += f", needs NVIDIA driver {NEEDED} or newer"
    elif server.engine == "vllm" and not vllm_program():
        description += ", needs vLLM, which is not installed"
    return Proposal(description, profile, None, server.model if model else None)


def survey() -> Survey:
    """Servers that run come first, since they cost no download and may hold the GPU's memory."""
    notes = [f"Found {gpu}." for gpu in visible_gpus()] or ["Found no NVIDIA GPU."]
    usable = []
    for model in local_servers.local_models():
        if model.remote:
            notes.append(f"Left out {_where(model)}: it would send pages to another machine.")
        elif model.vision is False:
            notes.append(f"Left out {_where(model)}: it takes no images.")
        else:
            usable.append(model)
    usable.sort(key=lambda model: (model.port, _rank(model)))
    best_of_each = [
        m for _, one in groupby(usable, lambda m: m.port) for m in islice(one, _MODELS_PER_SERVER)
    ]
    found = [
        Proposal(_where(model), None, loopback_url(model.port), model.name, found=True)
        for model in sorted(best_of_each, key=_rank)
    ]
    ours = [name for name in (running_profile(), _running_laptop()) if name]
    running = [Proposal(f"Profile {name}, which docjury serve is running", name) for name in ours]
    to_start = [name for name in (*_for_the_gpu(notes), "laptop") if name not in ours]
    return Survey([*running, *found, *(named(name, None, None) for name in to_start)], notes)


def _for_the_gpu(notes: list[str]) -> list[str]:
    if not (gpu := best_gpu()):
        if visible_gpus():
            notes.append("The GPU is too small or too old for the GPU profiles.")
        return []
    if running_profile():
        return []
    if driver := too_old_driver(vllm_found=bool(vllm_program())):
        notes.append(what_to_do(driver))
    if not (name := largest_fit(gpu)):
        notes.append("Other programs leave too little of the GPU's memory for the GPU profiles.")
    return [fit for fit in (name, largest_fit(gpu, QWEN3_5_PROFILES)) if fit]


def _running_laptop() -> str | None:
    profile = load_profile("laptop")
    server = profile.server_for("reader")
    served = [entry.id for entry in local_servers.listed_at(server.port)]
    return profile.name if served_name(server, profile.limits) in served else None


def _rank(model: LocalModel) -> tuple[bool, bool]:
    """Models that are said to see come first, and then those whose name suggests it."""
    return not model.vision, not any(mark in model.name.lower() for mark in ("vl", "vision", "llava"))


def _where(model: LocalModel) -> str:
    return f"{model.name} at port {model.port} ({local_servers.USUAL_PORTS[model.port]}'s usual one)"
