import shutil

from huggingface_hub.constants import HF_HUB_CACHE

from tagsmith.features.encoders.openvino.graph import GRAPH_VERSION
from tagsmith.features.encoders.siglip import REVISION
from tests.builders import write_jpeg
from tests.processes import run_tagsmith


def test_corrupt_cached_graph_is_reported_and_rebuilt_after_deletion(photo_directory, tmp_path):
    write_jpeg(photo_directory / "a.jpg", 0)
    graph_directory = tmp_path / "cache" / "tagsmith" / f"{REVISION[:12]}-graph{GRAPH_VERSION}"
    graph_directory.mkdir(parents=True)
    xml_path = graph_directory / "image.xml"
    xml_path.write_text("<net")
    (graph_directory / "image.bin").touch()
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "HF_HUB_CACHE": HF_HUB_CACHE}

    assert f"tagsmith: {xml_path} is damaged" in run_tagsmith("index", photo_directory, env=env).stderr
    xml_path.unlink()
    assert run_tagsmith("index", photo_directory, env=env).returncode == 0
    assert xml_path.is_file()
    shutil.rmtree(graph_directory)  # pytest keeps recent temporary directories, and the graph is over 100 MB
