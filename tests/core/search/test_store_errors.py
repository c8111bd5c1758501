from agentx_core.search.store import Store


def test_a_full_disk_is_told_in_the_systems_words(tmp_path):
    said = "An IO error occurred: 'No space left on device (os error 28) at path \"/x\"'"
    assert "cannot be used: No space left on device. Check" in str(Store(tmp_path).unusable(said))
