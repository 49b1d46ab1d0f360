"""Give each cell of a host its build."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from wattbench.build.builder import Build, Builder, BuildFailed, Unserved
from wattbench.build.sources import Sources, pack
from wattbench.campaign.plan import Cell, Plan
from wattbench.errors import InputError
from wattbench.hosts.base import HostError
from wattbench.runner.jobs import Job
from wattbench.spec import placeholders
from wattbench.spec.values import Values
from wattbench.store.ledger import Ledger, Placement


def pack_sources(plan: Plan) -> dict[str, Sources]:
    """Each target that a cell needs, with the inputs of all its benchmarks."""
    inputs: dict[str, set[str]] = {}
    for host in plan.hosts:
        for name, cells in plan.cells_by_target(host).items():
            inputs.setdefault(name, set()).update(*(cell.benchmark.inputs for cell in cells))
    sources = {}
    for name, files in inputs.items():
        try:
            sources[name] = pack(plan.experiment.targets.get(name), sorted(files), plan.spec.folder)
        except InputError as error:
            place = ("targets", name, "source") if name else ("benchmarks",)
            raise InputError(plan.spec.document.describe(place, str(error))) from None
    return sources


def assignments(
    plan: Plan, host: str, sources: Mapping[str, Sources], builder: Builder
) -> Iterator[tuple[str, Values | Unserved, Sequence[Cell]]]:
    """Each build that the host needs, or reason why it has none: target, values and cells."""
    for name, cells in plan.cells_by_target(host).items():
        target = plan.experiment.targets.get(name)
        if target is None:
            yield name, {}, cells
            continue
        groups: dict[object, tuple[Values | Unserved, list[Cell]]] = {}
        answers = builder.assign(target, sources[name], [plan.values(host, at) for at in cells])
        for cell, answer in zip(cells, answers, strict=True):
            key = answer if isinstance(answer, Unserved) else tuple(sorted(answer.items()))
            groups.setdefault(key, (answer, []))[1].append(cell)
        yield from ((name, answer, served) for answer, served in groups.values())


class Deployment:
    def __init__(self, plan: Plan, host: str, sources: Mapping[str, Sources]) -> None:
        self._plan = plan
        self._host = host
        self._sources = sources
        self._builds: dict[int, tuple[Build, Values]] = {}
        self._cache = ""
        self.done = False
        self.failures: list[str] = []

    @property
    def cells(self) -> list[Cell]:
        """Those that can run."""
        return [cell for cell in self._plan.cells if cell.id in self._builds]

    def deploy(
        self, builder: Builder, workdir: str, ledger: Ledger, say: Callable[[str], None]
    ) -> None:
        self._cache = f"{workdir}/cache"
        self.failures = []
        placements, facts = [], []
        for name, values, cells in assignments(self._plan, self._host, self._sources, builder):
            if isinstance(values, Unserved):
                placements += [Placement(cell.id, None, "skipped", values.reason) for cell in cells]
                continue
            if name:
                say(f"preparing target {name}")
            target = self._plan.experiment.targets.get(name)
            try:
                build = builder.build(target, self._sources[name], values)
            except BuildFailed as error:
                self.failures.append(f"target {name} did not build")
                note = f"{self.failures[-1]}: {error}"
                placements += [Placement(cell.id, None, "failed", note) for cell in cells]
                continue
            placements += [Placement(cell.id, build.key) for cell in cells]
            self._builds |= {cell.id: (build, values) for cell in cells}
            if name:
                facts.append({f"{name}: {key}": text for key, text in build.facts.items()})
        with ledger.database.transaction():
            self._refuse_other_builds(placements, ledger.builds_in_use())
            ledger.place(placements)
            for found in facts:
                ledger.add_facts(found)
        self.done = True

    def _refuse_other_builds(self, placements: list[Placement], before: dict[int, str]) -> None:
        for placement in placements:
            if before.get(placement.cell, placement.build) != placement.build:
                cause = placement.note or (
                    "its compiler, a library or wattbench has changed since the campaign began. "
                    "Samples of two builds are never mixed: put it back, or start a new campaign"
                )
                raise HostError(f"cannot go on with {self._plan.cells[placement.cell]}: {cause}")

    def job(self, job_id: int, cell: Cell) -> Job:
        """The cell's command, before its kind has shaped it."""
        benchmark = cell.benchmark
        build, chosen = self._builds[cell.id]
        values = {**self._plan.values(self._host, cell), **chosen}
        prefix = self._plan.hosts[self._host].run_prefix if benchmark.target else ()
        env = {key: placeholders.fill(text, values) for key, text in benchmark.env.items()}
        return Job(
            job_id,
            argv=prefix + placeholders.fill_arguments(benchmark.command, values),
            cwd=build.folder,
            env={"WATTBENCH_CACHE": self._cache, **env},
            timeout_s=benchmark.timeout,
            before=placeholders.fill_arguments(benchmark.before or (), values),
            after=placeholders.fill_arguments(benchmark.after or (), values),
        )
