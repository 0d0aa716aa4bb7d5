def test_an_attachment_that_is_not_utf_8_needs_its_charset(cli, any_rig, tmp_path):
    (tmp_path / "prices.csv").write_bytes("café;€7".encode("cp1252"))
    (tmp_path / "scan.png").write_bytes(b"\x89PNG")
    submit = ("submit", "a", "Hi", "--attach", "prices.csv", "--attach", "scan.png", "--json")
    refused = cli(*submit)
    assert (refused.status, "prices.csv" in refused.err, "--charset" in refused.err) == (2, 1, 1)
    run_id = cli(*submit, "--charset", "windows-1252", "--owner", "alice").json["run_id"]
    types = {it.media_type for it in any_rig.client.get(run_id).artifacts}
    assert types == {"text/csv; charset=windows-1252", "image/png"}
