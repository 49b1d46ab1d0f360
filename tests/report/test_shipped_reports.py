"""Each study's `report:` section, on the campaign that is shipped under reports/."""

from pathlib import Path

import pytest

from tests.support.latex import compiled
from wattbench.spec.load import load_spec, shipped_studies
from wattbench.store.load import load_campaign
from wattbench_analysis.report import write_report

REPORTS = Path(__file__).parents[2] / "reports"
_WITHOUT_A_METER = ("no energy was measured", "no power was measured")


@pytest.mark.parametrize("study", shipped_studies())
def test_a_study_leaves_nothing_out_and_compiles(study, tool, tmp_path):
    campaigns = [load_campaign(path.parent) for path in (REPORTS / study).rglob("campaign.db")]
    assert campaigns, f"reports/{study} holds no campaign"
    spec, out = load_spec(study), tmp_path / "report"
    written = write_report(campaigns, spec.experiment.report, spec.files, out)
    # Merging warns of the rows that it replaces, which is no fault of the section.
    assert [text for text in written.warnings if "Samples are not pooled" not in text] == []

    readme = (out / "README.md").read_text("utf-8").splitlines()
    left_out = [line for line in readme if "' is left out: " in line]
    assert [line for line in left_out if not line.endswith(_WITHOUT_A_METER)] == []

    # Figures also depend on the machine's fonts and libraries, and are not compared.
    shipped = REPORTS / study / "report"
    for table in [*(shipped / "tables").iterdir(), shipped / "numbers.tex"]:
        assert (out / table.relative_to(shipped)).read_bytes() == table.read_bytes(), "make reports"

    text = compiled(tool, out, tmp_path)
    assert "Findings" in text
    log = (tmp_path / "report.log").read_text("latin-1")
    assert "Float too large" not in log
    assert "[U+" not in text
