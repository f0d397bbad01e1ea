"""Passing a method's settings from the command line to training."""

from tests.processes import parse_jsonl_by_file, run_tagsmith


def test_set_option_selects_settings(two_tone_directory):
    arguments = "tag", two_tone_directory, "--method", "rtm", "--top", 4, "--format", "jsonl"
    result = run_tagsmith(*arguments, "--set", "alpha=1,2", "--set", "iterations=5")
    assert "Chose alpha=1 iterations=5 for rtm" in result.stderr
    assert parse_jsonl_by_file(result) != parse_jsonl_by_file(run_tagsmith(*arguments))


def test_set_option_without_value_is_usage_error(two_tone_directory):
    assert run_tagsmith("tag", two_tone_directory, "--set", "alpha").returncode == 2
