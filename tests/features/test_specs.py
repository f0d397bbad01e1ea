from dataclasses import replace
from itertools import permutations, product

import pytest

from tagsmith import TagsmithError
from tagsmith.features.descriptors.region_options import CHOICES, RegionOptions
from tagsmith.features.encoders.siglip import REPOSITORY, REVISION
from tagsmith.features.specs import BLOCKS, EMBEDDING, REGIONS, find_feature_spec, get_feature_spec, is_supported

SIGLIP_ID = "google/siglip2-base-patch16-224@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2/squash-224"


def get_regions_spec(options):
    return get_feature_spec(f"regions:{','.join(options)}")


@pytest.mark.parametrize(
    ("name", "expected_id"),
    [
        ("embedding", SIGLIP_ID),
        ("patches", f"{SIGLIP_ID}/patches-1"),
        ("blocks", "blocks-1"),
        ("regions", "regions-1"),
        ("regions:tamura,em,glcm,luv", "regions-1/em,luv,mean,glcm,tamura,outline"),
        ("regions:fourier,histogram,layout,moments", "regions-1/ncut,lab,rgb,histogram,layout,gabor,moments,fourier"),
    ],
)
def test_extractor_id_matches_released_catalogs(name, expected_id):
    assert get_feature_spec(name).extractor_id == expected_id


def test_region_options_ignore_order_case_duplicates_and_explicit_defaults():
    specs = {get_regions_spec(options) for options in permutations(["tamura", "em", "glcm", "luv"])}
    assert specs == {get_feature_spec("regions:EM, luv,luv,glcm,tamura,outline")}
    assert get_feature_spec("regions:rgb,ncut,lab") == REGIONS


def test_region_option_combinations_have_distinct_extractor_ids():
    extractor_ids = [get_regions_spec(options).extractor_id for options in product(*CHOICES.values())]
    assert len({*extractor_ids, REGIONS.extractor_id}) == len(extractor_ids) + 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("regions:luv,hsv", "no option 'hsv'.*segmenter: ncut, kmeans, em, meanshift.*shape: outline, moments"),
        ("regions:", "no option ''"),
        ("regions:owner/model", "no option 'owner/model'"),
        ("regions:em,kmeans", "one segmenter, got kmeans and em"),
        ("blocks:luv", "blocks takes no options, got 'blocks:luv'"),
        ("region:luv", "unknown features 'region:luv': choose from embedding, patches, blocks, regions"),
    ],
)
def test_rejects_invalid_options(name, message):
    with pytest.raises(TagsmithError, match=message):
        get_feature_spec(name)
    assert find_feature_spec(name) is None


@pytest.mark.parametrize("name", ["dino", "../dino", "a/b/c", "/a/b", "a/b@../c"])
def test_rejects_malformed_hub_name(name):
    with pytest.raises(TagsmithError, match=f"unknown features '{name}'"):
        get_feature_spec(name)


@pytest.mark.parametrize("name", [REPOSITORY, f"{REPOSITORY}@{REVISION}"])
def test_siglip_hub_name_resolves_to_embedding(name):
    assert get_feature_spec(name) == EMBEDDING


def test_is_supported_rejects_specs_of_other_versions():
    spec = get_feature_spec("regions:em,luv")
    assert all(map(is_supported, [spec, REGIONS, BLOCKS]))
    assert not is_supported(replace(spec, extractor_id="regions-2/em,luv"))
    assert not is_supported(replace(spec, region_options=RegionOptions(segmenter="watershed")))
    assert not is_supported(replace(BLOCKS, extractor_id="blocks-2"))
