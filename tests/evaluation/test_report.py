import lxml.html
import pytest

from tagsmith import TagsmithError, evaluate
from tests.evaluation.conftest import WORDS


def test_report_plots_sweeps_escapes_words_and_is_self_contained(mulan_directory, tmp_path, recording_reporter):
    methods, report_path = ["rtm", "rstm", "clp", "tm-crf"], tmp_path / "report.html"
    evaluate(mulan_directory, methods=methods, report=report_path, wordnet=tmp_path, reporter=recording_reporter)
    document = lxml.html.parse(report_path).getroot()
    assert document.xpath("//h3[contains(., ', by ')]/text()") == [
        f"{method} on blobs, by {setting}"
        for method, setting in zip(methods, ["alpha", "agreement", "label kernel", "distance"], strict=True)
    ]
    assert len(document.xpath("//svg")) == 8
    assert "omits distance=wordnet" in recording_reporter.text
    assert set(WORDS) <= set(document.xpath("//th/text()"))
    assert not document.xpath("//script | //link | //*[@src] | //*[@href]")

    evaluate(mulan_directory, methods="tm", report=report_path)
    assert set(lxml.html.parse(report_path).xpath("//th/text()")) & {"tm", *methods} == {"tm"}
    assert "rstm" not in report_path.read_text("utf-8")


def test_report_does_not_overwrite_other_file_types(mulan_directory):
    path = mulan_directory / "toy.xml"
    content = path.read_bytes()
    with pytest.raises(TagsmithError, match="not a tagsmith report"):
        evaluate(mulan_directory, report=path)
    assert path.read_bytes() == content
