import pytest


def _misread(data, sent_baud, read_baud):
    bits = [bit for byte in data for bit in (0, *((byte >> place) & 1 for place in range(8)), 1)]
    step = sent_baud / read_baud

    def level(at):
        return bits[int(at)] if at < len(bits) else 1

    heard, at = bytearray(), 0.0
    while at < len(bits):
        if level(at) or level(at + step / 2):
            at = int(at) + 1
            continue
        heard.append(sum(level(at + (place + 1.5) * step) << place for place in range(8)))
        at += 9.5 * step
        while not level(at):
            at = int(at) + 1
    return bytes(heard)


@pytest.fixture
def misread():
    """What a UART hears of bytes sent at another speed. A pseudo-terminal has no speed of its own."""
    return _misread
