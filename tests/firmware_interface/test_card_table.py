import pytest

from firmware_interface.card_table import MAX_TABLE_BYTES, load_table, open_decoder
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import Card

PLAIN = "code,card\n7001,AS\n7002,TD\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "house.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        *(PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n,\n")),
        *(PLAIN.replace(",", separator) for separator in (";", "\t", " , ")),
        "7001,AS\n7002,TD",
        "AS,7001\nTD,7002",
        "sep=;\nCarte;Code\n".replace("Carte", "Card") + "as;7001\n10d;7002\n",
        "Société\n\n,Barcode,Card name,Note\n,7001,Ace of spades,é\n,7002,ten of diamonds\n".encode("cp1252"),
        "Code,Suit,Rank\n7001,Spades,1\n7002,♦,10\n",
        'code,card\n="7001",A♠\n"7,002",10♦\n',
        "code,card\n7001.0,AS\n7001,AS\n# spare\n7002.00,TD\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, content):
    assert load_table(saved(content)) == {"7001": "AS", "7002": "TD"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no cards"),
        (PLAIN + "7003,ZZ\n", "line 4: 'ZZ' is not a card"),
        ("7000,ZZ\n7001,AS\n", "line 1: 'ZZ' is not a card"),
        (PLAIN + "7001,KH\n", "line 4: code 7001 is both AS and KH"),
        (PLAIN + ",KH\n", "line 4: a code is"),
        (PLAIN + "4.01E+12,KH\n", "line 4: the spreadsheet rounded"),
        ("1,7001,AS\n", "which column"),
        (b"PK\x03\x04", "Save it as CSV"),
        pytest.param(b"x" * (MAX_TABLE_BYTES + 1), "over 2 MB", id="huge"),
        pytest.param(b"x" * 200_000, "not CSV", id="one long cell"),
    ],
)
def test_a_bad_table_is_refused_with_its_file_and_line(saved, content, message):
    with pytest.raises(ShoeSetupError, match=rf"house\.csv: .*{message}"):
        load_table(saved(content))


def test_a_table_is_a_file_or_a_built_in_name(saved):
    assert open_decoder("barcode", saved(PLAIN)).feed(b"7002\r") == [Card("TD")]
    assert open_decoder("barcode", "letters").feed(b"D12\r") == [Card("QD")]
    with pytest.raises(ShoeSetupError, match="digits or letters"):
        open_decoder("barcode", "leters")
