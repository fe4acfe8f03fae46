import base64
import re
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from table_controller.cli.main import build_app
from table_controller.floor import incident_file, schema
from table_controller.floor.database import Database
from table_controller.floor.signer import Signer
from tests.floor.rig import OVERDRAW


@pytest.fixture
def verify(tmp_path, database_url):
    def run(content, against_archive=False, key=None):
        (tmp_path / "incident.html").write_bytes(content)
        archive = ["--database", database_url] if database_url else ["--data", str(tmp_path / "floor")]
        arguments = ["incident", "verify", str(tmp_path / "incident.html"), *archive * against_archive]
        arguments += ["--key", str(key)] if key else []
        result = CliRunner().invoke(build_app(("incident",)), arguments, catch_exceptions=False)
        return result.exit_code, result.output

    return run


def sealed_again(content):
    return incident_file.seal(content.decode().rpartition('<p class="seal">')[0])[0]


def test_an_export_verifies_and_every_kind_of_change_is_found(rig, visitor, verify, tmp_path):
    table = rig.table()
    table.play(OVERDRAW)
    table.rule(1, "burn", why='</script><p class="seal">')
    table.keep(1, [b"a picture", b"another"])
    table.play("shuffle")
    rig.run(3)
    content = visitor("surveillance").get("/surveillance/incidents/1/export").content
    assert not re.search(rb'(src|href)="(?!data:)', content), "it must need nothing else"
    assert b"deal 4D dealer" in content and rig.rows(schema.entries, round=1)[-1]["hash"].encode() in content
    code, said = verify(content, against_archive=True)
    assert code == 0 and "1 pictures" in said and "surveillance exported it" in said

    reworded = content.replace(b"Burn the card", b"Let it stand", 1)
    swapped = content.replace(base64.b64encode(b"a picture"), base64.b64encode(b"a forgery"))
    page = reworded.decode().partition('<p class="seal">')[0]
    forged = incident_file.seal(incident_file.sign(page, Signer(Database(tmp_path / "forger"))))[0]
    unsigned = incident_file.seal(page.replace('{"version": 2', '{"version": 1'))[0]
    for changed, words in (
        (reworded, "match its seal"),
        (content + b"<p>Dismissed</p>", "match its seal"),
        (content.replace(b"\n", b"\r\n"), "saved again"),
        (sealed_again(content.replace(b"deal 4D", b"deal 5D")), "does not match its hash"),
        (sealed_again(swapped), "picture 1"),
        (sealed_again(reworded), "match its signature"),
        (forged, "never exported it"),
        (unsigned, "never exported it"),
    ):
        code, said = verify(changed, against_archive=True)
        assert code == 1 and words in said
    code, said = verify(forged)
    assert code == 0 and "Who made it is not proved" in said
    key = tmp_path / "floor.pem"
    key.write_text(visitor(None).get("/public-key.pem").text, "utf-16", newline="\r\n")
    assert [verify(each, key=key)[0] for each in (content, forged, unsigned)] == [0, 1, 1]
    assert verify(content, key=tmp_path / "incident.html.missing")[0] == 2
    assert verify(b"\xff\xfe a photograph")[0] == verify(b"")[0] == 2
    assert "newer version" in verify(content.replace(b'{"version": 2', b'{"version": 3'))[1]


@pytest.mark.parametrize("database_url", [None])
def test_the_manuals_check_with_openssl_alone(rig, visitor, tmp_path):
    rig.table().play(OVERDRAW)
    rig.run(1)
    client = visitor("surveillance")
    (tmp_path / "floor.pem").write_bytes(client.get("/public-key.pem").content)
    (tmp_path / "incident-17.html").write_bytes(client.get("/surveillance/incidents/1/export").content)
    manual = (Path(__file__).parents[3] / "docs/surveillance.md").read_text()
    script = re.search(r"```sh\n(head .*?)```", manual, re.DOTALL)[1]
    assert b"Verified Successfully" in subprocess.check_output(["sh", "-ec", script], cwd=tmp_path)


def test_in_a_live_shoe_an_export_holds_no_hash_that_would_give_a_burn_card_away(rig, visitor, verify):
    table = rig.table()
    table.play(f"shuffle 7D {OVERDRAW}")
    table.keep(1, [b"a picture"])
    rig.run(3)
    content = visitor("surveillance").get("/surveillance/incidents/1/export").content
    shuffled_seq = rig.rows(schema.shoes)[0]["last_seq"]
    live = [row["hash"] for row in rig.rows(schema.entries) if row["seq"] > shuffled_seq]
    assert live and not [each for each in live if each.encode() in content]
    assert verify(content, against_archive=True)[0] == 0


def test_an_alarm_which_has_no_round_is_reviewed_and_exported_too(rig, visitor, verify):
    rig.ingest.complain("T9", "it is no JSON")
    rig.run(1)
    client = visitor("surveillance")
    step = {"action": "dismiss", "version": 0, "text": "=A test rig"}
    assert client.post("/surveillance/incidents/1", data=step).status_code == 303
    late = client.post("/surveillance/incidents/1", data={**step, "text": "What I had typed"})
    assert late.status_code == 409 and "What I had typed</textarea>" in late.text
    assert verify(client.get("/surveillance/incidents/1/export").content, against_archive=True)[0] == 0
