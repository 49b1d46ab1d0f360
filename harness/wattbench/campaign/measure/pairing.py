"""Which cells and operations are measured together, and in what order."""

import random
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from wattbench.campaign.measure.base import HostContext
from wattbench.campaign.measure.order import interleaved
from wattbench.campaign.plan import Plan
from wattbench.spec.experiment import PAIR_BY_CLAIMS
from wattbench.store.host_store import TIMING, Task
from wattbench.store.pairing import Member, runs_planned, turn_taking_operations
from wattbench_analysis.groups import connected_groups

Group = list[Member]


def pairs_by_claims(plan: Plan) -> bool:
    """A parameter of that name keeps its meaning."""
    named = PAIR_BY_CLAIMS in plan.pair
    return named and PAIR_BY_CLAIMS not in plan.experiment.parameters()


@dataclass(frozen=True)
class Pairing:
    """A pairing sorts one host's work into groups. Without `measure.pair`, each cell is one."""

    groups: list[Group]
    turn_takers: Collection[Member] = ()
    operations: Mapping[int, Sequence[str]] | None = None
    """The operations of the cells that can take turns. It is None if nothing is paired."""

    @classmethod
    def of(cls, context: HostContext) -> "Pairing":
        cells = sorted(cell.id for cell in context.deployment.cells)
        if not context.plan.pair:
            return cls([[Member(cell)] for cell in cells])
        operations = turn_taking_operations(context.store)
        compared: list[set[Member]] = []
        if pairs_by_claims(context.plan):
            # This loads pandas, which most campaigns do without until their report.
            from wattbench.campaign.measure.questions import Results

            compared = Results(context, trial=True).compared_by_claims()

        def grouped(split: Collection[int]) -> list[Group]:
            members = [
                Member(cell, operation)
                for cell in cells
                for operation in (operations[cell] if cell in split else [""])
            ]
            return _groups(context.plan, members, compared)

        # A cell is split into its operations only if one of them has another to take turns with.
        split = {member.cell for member in _turn_takers(grouped(operations))}
        begun = runs_planned(context.store)
        # A cell that has begun goes on in the same way.
        split |= {member.cell for member in begun if member.operation}
        split -= {member.cell for member in begun if not member.operation}
        groups = grouped(split)
        return cls(groups, _turn_takers(groups), operations)

    def rounds(
        self, runs: Mapping[Member, range], seed: str, images: Mapping[int, str] | None = None
    ) -> Iterator[Task]:
        """Each round takes every group once, as one paired set. `images` is by cell."""
        rounds = {
            position: range(max(len(runs.get(member, ())) for member in group))
            for position, group in enumerate(self.groups)
        }
        image = (lambda position: images[self.groups[position][0].cell]) if images else None
        for position, index in interleaved(rounds, seed, image):
            tasks = [
                Task(TIMING, member.cell, runs[member][index], detail=member.operation)
                for member in self.groups[position]
                if index < len(runs.get(member, ()))
            ]
            if len(tasks) > 1:
                # Each order is followed by its reverse, so that no member is ahead on average.
                random.Random(f"{seed} {index // 2} {position}").shuffle(tasks)
            yield from self.as_set(tasks[::-1] if index % 2 else tasks)

    def as_set(self, tasks: Iterable[Task]) -> list[Task]:
        """Make one paired set of the tasks. Those that take turns must be neighbours."""
        if self.operations is None:
            return list(tasks)
        ordered = sorted(tasks, key=lambda task: not self.takes_turns(task))
        return [replace(task, set_left=len(ordered) - i) for i, task in enumerate(ordered)]

    def takes_turns(self, task: Task) -> bool:
        return (task.cell, task.detail) in self.turn_takers


def _groups(plan: Plan, members: list[Member], compared: Iterable[set[Member]]) -> list[Group]:
    named = set(plan.pair)
    # A parameter that is called `operation` or `benchmark` keeps its meaning.
    freed = named - plan.experiment.parameters().keys()

    def rest(member: Member) -> Hashable:
        cell = plan.cells[member.cell]
        labels = frozenset(pair for pair in cell.labels.items() if pair[0] not in named)
        return "" if "benchmark" in freed else cell.benchmark.name, labels

    # A job that times all of its cell's operations is the partner of each operation of the others.
    with_whole = {rest(member) for member in members if not member.operation}
    alike: dict[Hashable, Group] = {}
    for member in members:
        any_operation = "operation" in freed or rest(member) in with_whole
        alike.setdefault((rest(member), "" if any_operation else member.operation), []).append(
            member
        )
    known = set(members)
    links = [[m if m in known else Member(m.cell) for m in each] for each in compared]
    names = connected_groups([*alike.values(), *(known.intersection(each) for each in links)])
    groups: dict[Member, Group] = {}
    for member in members:
        groups.setdefault(names[member], []).append(member)
    return list(groups.values())


def _turn_takers(groups: Iterable[Group]) -> set[Member]:
    able = ([member for member in group if member.operation] for group in groups)
    return {member for members in able if len(members) > 1 for member in members}
