import pytest

from fanstyle import build_dataset


def test_each_stage_gets_its_arguments(cleaned):
    stages = []
    (sampled,) = build_dataset(
        data=cleaned,
        keep_typography=True,
        experiments="traditional",
        instances=1,
        test_words=100,
        workers=1,
        on_stage=stages.append,
    )
    assert (sampled.experiment, sampled.exported) == ("traditional", 1)
    assert stages[0].shards_cleaned and stages[1].sizes.test_words == 100


@pytest.mark.parametrize("name", ["instance", "metadata", "from_"])
def test_an_argument_of_no_stage_is_refused_before_any_work(tmp_path, name):
    with pytest.raises(TypeError, match=name):
        build_dataset(data=tmp_path, **{name: 1})
