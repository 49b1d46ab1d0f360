"""The lab file: the hosts, and what hangs on each."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from wattbench.meters.settings import MeterSettings
from wattbench.quantities import Seconds
from wattbench.runner.settings import NoiseSettings
from wattbench.spec.values import Key, Name, Texts, TypedValue, as_list
from wattbench_analysis.section import Section


class HostSettings(Section):
    local: bool = False
    """This machine."""
    ssh: str | None = None
    """user@host, or an alias from the SSH configuration."""
    ssh_config: str | None = None
    """As ssh -F; relative to the lab file."""
    workdir: str = "~/.cache/wattbench"
    """Where builds and results wait on the host."""
    machine: Name | None = None
    """Hosts with one machine name take turns. By default the machine says who it is."""
    vars: dict[Key, TypedValue] = Field(default_factory=dict)
    """This host's values for placeholders."""
    meter: Annotated[tuple[MeterSettings, ...], BeforeValidator(as_list)] = ()
    """A power meter, or a list of them."""
    run_prefix: Texts = ()
    """Words to put before each built program, such as an emulator."""
    noise: NoiseSettings = Field(default_factory=NoiseSettings)
    link_timeout: Seconds = 20.0
    """A link that is silent this long, outside a quiet period, counts as lost."""
    give_up_after: Seconds = 1800.0
    """How long to keep reconnecting before the host is left for `resume`."""

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if self.local == bool(self.ssh):
            raise ValueError("give a host either `local: true` or `ssh: ADDRESS`")
        return self


class Lab(Section):
    version: Literal["1"] = "1"
    hosts: dict[Name, HostSettings] = Field(min_length=1)
