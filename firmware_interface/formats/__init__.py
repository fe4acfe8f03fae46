"""The formats by name. A new one is a file here and an entry in `FORMATS`."""

from firmware_interface.codec import CardTable, Decoder, Encoder, Format
from firmware_interface.errors import ShoeSetupError
from firmware_interface.formats import angel_eye, barcode, bee_star, bee_text, rfid

FORMATS: dict[str, Format] = {
    known.name: known
    for known in (bee_text.FORMAT, bee_star.FORMAT, angel_eye.FORMAT, barcode.FORMAT, rfid.FORMAT)
}


def find_format(name: str) -> Format:
    if name not in FORMATS:
        raise ShoeSetupError(f"{name!r} is not a shoe format. Use one of: {', '.join(FORMATS)}.")
    return FORMATS[name]


def split_shoe(text: str) -> tuple[str, str]:
    """`FORMAT:PORT` as its two parts."""
    name, _, port = text.partition(":")
    if name not in FORMATS or not port:
        raise ShoeSetupError(
            f"Cannot use {text!r} as a shoe. Write FORMAT:PORT, such as bee-star:/dev/ttyUSB0, "
            f"where FORMAT is one of: {', '.join(FORMATS)}."
        )
    return name, port


def make_decoder(
    format: str, *, table: str | CardTable | None = None, repeat_window_s: float | None = None
) -> Decoder:
    """A fresh decoder. `table` is a built-in table's name, or a loaded one."""
    chosen = find_format(format)
    if table is None:
        table = chosen.default_table
    elif not chosen.tables:
        raise ShoeSetupError(f"A {format} shoe names its cards itself. Remove the card table.")
    if isinstance(table, str):
        if table not in chosen.tables:
            raise ShoeSetupError(
                f"{format} has no built-in table {table!r}. Use one of: {', '.join(chosen.tables)}."
            )
        table = chosen.tables[table]
    return chosen.decoder(table, chosen.repeat_window_s if repeat_window_s is None else repeat_window_s)


def make_encoder(format: str) -> Encoder:
    return find_format(format).encoder()
