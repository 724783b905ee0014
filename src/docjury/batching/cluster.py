"""Workers on a Ray cluster. They share the page store and the checkpoints; the rows stay with the batch."""

import asyncio
import logging
import os
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from docjury.batching.schedule import Stop
from docjury.batching.worker import Job, Worker, local_worker
from docjury.documents.store import page_store
from docjury.documents.types import DocumentInfo
from docjury.errors import DocumentError, InputError
from docjury.plumbing import disk
from docjury.plumbing.bridge import in_daemon_thread
from docjury.plumbing.home import home
from docjury.plumbing.version import VERSION
from docjury.result import Result
from docjury.runtime.workspace import workspace

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
try:
    import ray
    from ray.exceptions import RayActorError, RayError, RayTaskError
except ImportError:
    raise InputError("--ray needs an extra. In docjury's checkout: pip install '.[ray]'") from None

_JOIN_SECONDS = 60
_START_SECONDS = 120
_DEATHS = 3
"""A document under which so many workers die is taken to be the cause."""
_REMEMBERED = 10_000


class BatchWorker:
    """The Ray actor."""

    async def start(self, job: Job, environment: dict[str, str], mark: Path, version: str) -> None:
        os.environ.update(environment)
        machine = os.uname().nodename
        if version != VERSION:
            raise Stop(f"The Ray worker on {machine} has docjury {VERSION}, not {version}.")
        if not mark.exists():
            raise Stop(f"The Ray worker on {machine} does not share DOCJURY_HOME. Mount {home()} there.")
        self._password, self._open = job.password, AsyncExitStack()
        self._worker = await self._open.enter_async_context(local_worker(job))

    async def read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        await self._worker.read(source, questions)

    async def answer(self, source: DocumentInfo, question: str, run_id: str) -> Result:
        await asyncio.to_thread(page_store().unlock, source["sha256"], self._password)
        return await self._worker.answer(source, question, run_id)


class Cluster:
    """A document stays with one worker. When that dies, its runs go on elsewhere from their checkpoints."""

    takes_turns = False

    def __init__(self, job: Job, cores: list[int], mark: Path, wait: float) -> None:
        self._cores_each = min(4, max(1, min(cores) // 2))
        self.size = sum(count // self._cores_each for count in cores)
        self.readers = 2 * self.size
        keys = {server.api_key_env for server in workspace(job.settings).profile.servers.values()}
        passed = {*keys, "DOCJURY_DATABASE_URL", "DOCJURY_TRACING"}
        environment = {name: os.environ.get(name, "") for name in passed}
        environment |= {"DOCJURY_HOME": str(mark.parent), "DOCJURY_THREADS": str(self._cores_each)}
        self._setup = (job, environment, mark, VERSION)
        self._wait = max(wait, _START_SECONDS)
        self._starting: dict[Any, asyncio.Future[None]] = {}
        self._load: Counter[Any] = Counter()
        """The calls under way at each worker that is up."""
        self._homes: dict[str, Any] = {}

    def hire(self) -> None:
        actor = ray.remote(BatchWorker).options(num_cpus=self._cores_each, max_concurrency=10_000).remote()
        self._starting[actor] = asyncio.ensure_future(actor.start.remote(*self._setup))

    def dismiss(self) -> None:
        for actor, started in self._starting.items():
            ray.kill(actor)
            started.cancel()
        for actor in self._load:
            ray.kill(actor)

    async def read(self, source: DocumentInfo, questions: Sequence[str]) -> None:
        await self._call("read", source, questions)

    async def answer(self, source: DocumentInfo, question: str, run_id: str) -> Result:
        result: Result = await self._call("answer", source, question, run_id)
        return result

    async def _call(self, method: str, source: DocumentInfo, *arguments: Any) -> Any:
        for _ in range(_DEATHS):
            actor = await self._worker_for(source["sha256"])
            self._load[actor] += 1
            try:
                return await getattr(actor, method).remote(source, *arguments)
            except RayTaskError as error:
                raise error.cause from None
            except RayError:
                if self._load.pop(actor, None) is not None:
                    ray.kill(actor)  # One that is only out of reach must not go on with the same runs.
                    self.hire()
            finally:
                if actor in self._load:
                    self._load[actor] -= 1
        raise DocumentError(f"{_DEATHS} Ray workers died while they worked on {source['name']}.")

    async def _worker_for(self, sha: str) -> Any:
        try:
            async with asyncio.timeout(self._wait):
                while not self._take_on_started():
                    await asyncio.wait(self._starting.values(), return_when=asyncio.FIRST_COMPLETED)
        except TimeoutError:
            raise Stop(
                f"The Ray cluster started no worker in {self._wait:g} seconds. See `ray status`."
            ) from None
        if self._homes.get(sha) not in self._load:
            self._homes[sha] = min(self._load, key=self._load.__getitem__)
            self._load[self._homes[sha]] = self._load.pop(self._homes[sha])  # Idle workers take turns.
            if len(self._homes) > _REMEMBERED:
                del self._homes[next(iter(self._homes))]
        return self._homes[sha]

    def _take_on_started(self) -> bool:
        """Whether any worker is up."""
        for actor, started in list(self._starting.items()):
            if not started.done():
                continue
            error = started.exception()
            if isinstance(error, RayTaskError) or (
                isinstance(error, RayActorError) and error.actor_init_failed
            ):
                cause = getattr(error, "cause", None) or str(error).strip().splitlines()[-1]
                raise Stop(f"A Ray worker cannot start: {cause}")
            del self._starting[actor]
            if error:
                self.hire()
            else:
                self._load[actor] = 0
        return bool(self._load)


def _connect(address: str) -> None:
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ImportError, RayError) as error:
        raise Stop(f"Cannot join the Ray cluster at {address}: {error}") from None


def _cores() -> list[int]:
    nodes = [node for node in ray.nodes() if node["Alive"]]
    if len({node["NodeManagerHostname"] for node in nodes}) > 1 and not os.environ.get(
        "DOCJURY_DATABASE_URL"
    ):
        raise InputError(
            "SQLite cannot be shared between machines. Set DOCJURY_DATABASE_URL to a PostgreSQL database."
        )
    return [cores for node in nodes if (cores := int(node["Resources"].get("CPU", 0)))] or [1]


@asynccontextmanager
async def ray_workers(job: Job, address: str, wait: float) -> AsyncIterator[Worker]:
    """Uses the process's connection to Ray if it has one. It never starts a cluster."""
    if not workspace(job.settings).profile.uses_only_external_servers():
        raise InputError("With --ray, give a running server that every worker can reach, as with --base-url.")
    if address == "local":
        raise InputError("--ray takes the address of a running cluster, as HOST:PORT, or auto.")
    async with AsyncExitStack() as stack:
        if not ray.is_initialized():
            try:
                await asyncio.wait_for(in_daemon_thread(lambda: _connect(address)), _JOIN_SECONDS)
            except TimeoutError:
                raise Stop(f"No Ray cluster answered at {address} in {_JOIN_SECONDS} seconds.") from None
            stack.callback(ray.shutdown)
        mark = home().resolve() / f"ray-{secrets.token_hex(8)}"  # A worker that shares the folder sees this.
        disk.make_folder(mark.parent)
        mark.touch(mode=0o600)
        stack.callback(mark.unlink, missing_ok=True)
        cluster = Cluster(job, await asyncio.to_thread(_cores), mark, wait)
        stack.callback(cluster.dismiss)
        for _ in range(cluster.size):
            cluster.hire()
        yield cluster
