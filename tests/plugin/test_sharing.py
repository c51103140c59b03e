import secrets


def test_export_and_import(home, call):
    key = f"sk-ant-api03-{secrets.token_hex(48)}"
    session = home.session().turn(f"use {key} for the deploy")
    file = home.project / "-shared.json"
    assert not call("export", session.id, output=file.name, dry_run=True).get("failed")
    assert not file.exists()
    call("export", session.id, output=file.name, no_sanitize=True)
    exported = file.read_text()
    assert "for the deploy" in exported and key not in exported
    assert call("export", session.id, output=file.name, overwrite=True)["failed"]

    imported = call("import", file=file.name, title="--from a colleague")
    (copy,) = home.json("find", "colleague")
    assert copy["name"] == "--from a colleague" and copy["id"] in imported["text"]


def test_a_reference_never_becomes_an_option(home, call):
    asking = home.session().turn()
    assert call("export", asking.id, session="--no-sanitize")["failed"]
    assert not (home.path / "session-shares").exists()
