from tests.support.prefect_server import eventually
from tests.support.searching import write_model


def test_pages_are_embedded_in_the_background_once_a_model_is_named(daemon, tmp_path):
    def found(text):
        return [hit["path"] for hit in daemon.get("/api/search", q=text).json()]

    docs = tmp_path / "docs"
    docs.mkdir()
    (docs / "cars.md").write_text("# Parking\n\nEach automobile needs a permit.\n")
    (docs / "money.md").write_text("# Money\n\nSend the invoice on Friday.\n")
    named = {"embeddings": {"model": str(write_model(tmp_path / "model"))}}
    daemon.configure({"wiki": {"dir": str(docs), "search": named}})
    assert eventually(lambda: found("vehicle")) == ["cars.md"]
    (docs / "away.md").write_text("# Away\n\nBook a holiday early.\n")
    assert eventually(lambda: found("vacation")) == ["away.md"]
