"""A profile: which model plays each role, where it is served, and the limits that suit it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from docjury.errors import ProfileError
from docjury.plumbing.layers import merge

SPECIALISTS = ("figure", "table", "ocr", "form", "layout", "image", "text", "yesno", "other")
ROLES = (
    *("reader", "thinker", "router", "orchestrator"),
    *(f"{kind}_specialist" for kind in SPECIALISTS),
    *("challenger", "evaluator", "antithesis", "thesis", "debate_judge", "sanity_checker"),
    *("planner", "executor", "scorer", "judge", "answerer", "solo"),
    *("extractor", "sorter", "searcher", "sweeper", "label_judge", "second_reader"),
)
CROPS_PER_PROMPT = 2
_BUILT_IN = Path(__file__).with_name("builtin")


def api_root(url: str) -> str:
    """A server's address, however it was typed, as `scheme://host[/path]/v1`."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if "@" in url or "?" in url:
        raise ProfileError("A server's URL takes no password or query. Put the key in DOCJURY_API_KEY.")
    if not valid or " " in url or not url.isprintable():
        raise ProfileError(f"{url!r} is not a server's URL, such as http://127.0.0.1:8000/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
    return f"{parts.scheme}://{parts.netloc}{path}/v1"


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


_Size = Annotated[PositiveInt | None, BeforeValidator(lambda v: None if v in (0, "0", "none") else v)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Limits(_Table):
    """The defaults suit an 8B model on a GPU."""

    page_pixels: _Size = 2_000_000
    page_side: _Size = None
    pages_per_prompt: PositiveInt = 5
    page_text_chars: NonNegativeInt = 24_000
    context: PositiveInt = 32_768
    reasoning_tokens: PositiveInt = 1024
    thinking_tokens: PositiveInt = 3072
    """What a thinking model gets on top of any unconstrained reply."""
    answer_tokens: PositiveInt = 256
    two_turns: bool = False
    concurrency: PositiveInt = 64
    timeout: PositiveFloat = 300


class Server(_Table):
    engine: Literal["vllm", "embedded", "external"] = "external"
    model: str | None = None
    """A Hugging Face name or a folder. An external server is asked when this is left out."""
    files: tuple[str, str] | None = None
    """For the embedded engine: the language model's GGUF file, then the projector's."""
    port: int = Field(8410, ge=1, le=65535)
    url: Annotated[tuple[Annotated[str, AfterValidator(api_root)], ...], BeforeValidator(_listed)] = ()
    """An external server's address, or those of its replicas."""
    api_key_env: str = Field("DOCJURY_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$")
    gpu: Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_listed)] = ()
    memory: float = Field(0.9, gt=0, le=1)
    data_parallel: PositiveInt = 1
    tensor_parallel: PositiveInt = 1
    context: PositiveInt | None = None
    """For a model whose context is shorter than `limits.context`."""
    args: tuple[str, ...] = ()
    vision: bool = True
    thinking: bool | None = None
    """True for a model that thinks before it replies. False turns a hybrid model's thinking off."""

    @model_validator(mode="after")
    def _fits_engine(self) -> Self:
        if (self.engine == "external") != bool(self.url):
            raise ValueError('give either a url, or engine = "vllm" or "embedded"')
        if self.engine != "external" and not self.model:
            raise ValueError(f"the {self.engine} engine needs a model")
        if self.engine == "embedded" and (self.args or self.data_parallel * self.tensor_parallel > 1):
            raise ValueError("args, data_parallel and tensor_parallel are for vLLM")
        needed = self.data_parallel * self.tensor_parallel
        if self.engine == "vllm" and self.gpu and len(self.gpu) != needed:
            raise ValueError(f"data_parallel x tensor_parallel is {needed}, but gpu lists {len(self.gpu)}")
        return self


class Profile(_Table):
    name: str
    built_in: str | None = None
    """The built-in profile that this one is, or extends."""
    servers: dict[str, Server]
    roles: dict[str, Annotated[tuple[str, ...], BeforeValidator(_listed), Field(min_length=1)]]
    """Each role's server, or several servers of one model as its replicas."""
    adapters: dict[str, Path] = {}
    limits: Limits = Limits()
    prompt_set: str | None = None
    prompts: dict[str, Path] = {}
    settings: dict[str, Any] = {}

    @model_validator(mode="after")
    def _is_wired(self) -> Self:
        for role in (*(self.roles.keys() - {"default"}), *self.adapters):
            if role not in (*ROLES, "specialist"):
                raise ValueError(f"{role!r} is not a role. The roles are specialist, {', '.join(ROLES)}")
        if "default" not in self.roles:
            raise ValueError("roles.default must name the server for the roles that are not listed")
        for role, names in self.roles.items():
            if unknown := set(names) - self.servers.keys():
                raise ValueError(f"roles.{role} names {min(unknown)!r}, which is not under [servers]")
            if len({self.servers[name].model for name in names}) > 1:
                raise ValueError(f"the replicas of roles.{role} must have one model")
        for role in ROLES:
            if self.adapter_key(role) and self.server_for(role).engine == "embedded":
                raise ValueError(
                    f"the embedded server cannot load LoRA adapters, and {role} has one. "
                    'Serve that role with engine = "vllm", or use --base-url with a vLLM that has loaded it'
                )
        return self

    def server_names(self, role: str) -> tuple[str, ...]:
        return self.roles[_key(role, self.roles) or "default"]

    def server_for(self, role: str) -> Server:
        return self.servers[self.server_names(role)[0]]

    def used_servers(self) -> list[str]:
        return list(dict.fromkeys(name for role in ROLES for name in self.server_names(role)))

    def uses_only_external_servers(self) -> bool:
        return all(self.servers[name].engine == "external" for name in self.used_servers())

    def adapter_key(self, role: str) -> str | None:
        """The entry of `adapters` that applies to a role."""
        return _key(role, self.adapters)

    def adapters_on(self, server: str) -> dict[str, Path]:
        keys = (self.adapter_key(role) for role in ROLES if server in self.server_names(role))
        return {key: self.adapters[key] for key in keys if key}

    @property
    def has_trained_scorer(self) -> bool:
        """VisualPRM knows one layout of its turns, and no instruction."""
        return "visualprm" in (self.server_for("scorer").model or "").lower()

    def thinking_allowance(self, role: str) -> int:
        return self.limits.thinking_tokens if self.server_for(role).thinking else 0

    def reasoning_tokens(self, role: str) -> int:
        """The tokens for a role's reasoning, with its thinking allowance included."""
        return self.limits.reasoning_tokens + self.thinking_allowance(role)

    def at(self, base_url: str, model: str | None = None) -> "Profile":
        """This profile with every role on one running server, or on replicas separated by commas."""
        usual = self.server_for("reader")
        server = {
            "url": [api_root(url) for url in base_url.split(",")],
            "model": model,
            "thinking": _thinks(model, usual.thinking),
        }
        return self._changed(servers={"main": server}, roles={"default": "main"})

    def with_model(self, name_or_folder: str) -> "Profile":
        """This profile with another model on its default server."""
        servers = self.model_dump()["servers"]
        for name in self.roles["default"]:
            server = servers[name]
            model = name_or_folder if server["url"] else _model_at(name_or_folder, Path.cwd())
            if model != server["model"]:
                server.update(model=model, files=None, thinking=_thinks(model, None))
        return self._changed(servers=servers)

    def with_second_reader(self, base_url: str | None, model: str | None) -> "Profile":
        """This profile with `second_reader` on a running server, or as another model of the server that it has."""
        own = self.server_for("second_reader")
        if base_url:
            urls = [api_root(url) for url in base_url.split(",")]
            # The first server's key is not for another server to see.
            key = own.api_key_env if tuple(urls) == own.url else "DOCJURY_SECOND_API_KEY"
            server: dict[str, Any] = {"url": urls, "api_key_env": key}
        elif own.url or "second_reader" in self.roles:
            server = own.model_dump()
            model = model if own.url else _model_at(str(model), Path.cwd())
        else:
            raise ProfileError("second_model needs a server. Set second_base_url, or use the profile jury.")
        server |= {"model": model, "files": None, "thinking": _thinks(model, server.get("thinking"))}
        servers = self.model_dump()["servers"] | {"second": server}
        return self._changed(servers=servers, roles=self.roles | {"second_reader": "second"})

    def _changed(self, **fields: Any) -> "Profile":
        return _validate(self.model_dump() | fields)


def _key(role: str, table: Mapping[str, Any]) -> str | None:
    if role in table:
        return role
    return "specialist" if role.endswith("_specialist") and "specialist" in table else None


def _thinks(model: str | None, otherwise: bool | None) -> bool | None:
    return True if model and "thinking" in Path(model).name.lower() else otherwise


def built_in_profiles() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_profile(name_or_path: str, limits: Mapping[str, Any] | None = None) -> Profile:
    """A built-in profile or a TOML file, with `limits` laid over its own."""
    data = merge(_read(str(name_or_path), Path.cwd(), ()), {"limits": dict(limits or {})})
    servers, roles = data.get("servers"), data.setdefault("roles", {})
    if isinstance(servers, dict) and isinstance(roles, dict) and len(servers) == 1:
        roles.setdefault("default", next(iter(servers)))
    return _validate(data)


def _validate(data: dict[str, Any]) -> Profile:
    try:
        return Profile.model_validate(data)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            place = ".".join(map(str, problem["loc"]))
            text = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"]
            problems.append(f"{place}: " * bool(place) + text.removeprefix("Value error, ").rstrip("."))
        raise ProfileError(f"Profile {data['name']}: {'; '.join(problems)}.") from None


def _read(name: str, folder: Path, extending: tuple[Path, ...]) -> dict[str, Any]:
    path = _BUILT_IN / f"{name}.toml" if name in built_in_profiles() else _path_at(name, folder)
    if path in extending:
        raise ProfileError(f"Profile {path} extends itself.")
    if not path.is_file():
        raise ProfileError(
            f"No profile {name!r}. Give a TOML file or one of {', '.join(built_in_profiles())}."
        )
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ProfileError(f"Profile {path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ProfileError(f"Profile {path} cannot be read: {error}") from None
    data.setdefault("name", path.stem)
    if path.parent == _BUILT_IN:
        data["built_in"] = path.stem
    base = _read(str(data.pop("extends")), path.parent, (*extending, path)) if "extends" in data else {}
    for table in (_table(data, "adapters"), _table(data, "prompts")):
        table.update({key: _path_at(v, path.parent) for key, v in table.items() if isinstance(v, str)})
    for key in _table(data, "servers"):
        server, inherited = _table(data["servers"], key), _table(_table(base, "servers"), key)
        if "url" in server:
            server.setdefault("engine", "external")
        if "engine" in server:
            inherited.pop("url", None)
        if isinstance(server.get("model"), str):
            inherited.pop("files", None)
            if (inherited | server).get("engine", "external") != "external":
                server["model"] = _model_at(server["model"], path.parent)
    return merge(base, data)


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    """A sub-table. Anything else under that key is left for validation to report."""
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def _path_at(path: str, folder: Path) -> Path:
    return (folder / Path(path).expanduser()).resolve()


def _model_at(model: str, folder: Path) -> str:
    path = _path_at(model, folder)
    return str(path) if model.startswith((".", "~", "/")) or path.exists() else model
