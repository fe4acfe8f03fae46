"""The commented configuration that `init` writes."""

import json
import re
from collections.abc import Mapping

_TEMPLATE = """\
# One blackjack table. A line such as `# key = value` is an example: remove its `#` to use it.
# Relative paths start from this file's folder. Check the table with `table-controller doctor --config FILE`.
version = 1

[table]
# Part of every MQTT topic: letters, digits, dots and dashes.
id = "table-1"
# How the pit and surveillance know the table, and its CCTV camera.
# name = "Blackjack 1"
# pit = "Main floor"
# cctv = "C-114"
# mkd, european, las-vegas, pennsylvania, uk, australia, studio, or a rules file.
rules = "mkd"
# The journal and the evidence pictures, on a local disk. Default: data/ID beside this file.
# data = "/var/lib/table-controller"
# Who may sign in, as `table-controller staff add` keeps it. Default: staff.json in the data folder.
# staff = "staff.json"
# currency = "EUR"
# The chips on the console's keys.
# chips = [1, 5, 25, 100, 500]
# The minimum for each bettor and the maximum for a box. Default: no limits.
# minimum = 10
# maximum = 500
# pairs_minimum = 5
# pairs_maximum = 100
# Camera flags that go to surveillance without the dealer being told.
# silent = ["card_mismatch", "card_not_from_shoe", "card_not_placed", "card_moved"]
# For a trial beside the house's own procedures: players are shown nothing.
# shadow = true
# With one sensor, payouts wait for the dealer's confirmation. false: only after a sign of trouble.
# confirm_every_round = true

# `table-controller shoe detect PORT` finds these settings. For a table with no shoe, remove the section.
[shoe]
# bee-text, bee-star, angel-eye, barcode or rfid.
format = "bee-text"
# A name from `table-controller shoe ports`, socket://HOST:PORT or rfc2217://HOST:PORT.
port = "/dev/shoe"
# Default: the format's usual rate.
# baud = 9600
# For barcode: digits, letters or a CSV file. For rfid: the file that `table-controller shoe learn` writes.
# table = "cards.csv"
# A second read of one card within this time is dropped. Default: 0.25 for barcode, 1 for rfid.
# repeat_window_s = 0.25

[camera]
# A device, its number, or an rtsp:// address. With none, the table runs on its shoe and console.
# source = "/dev/video-table"
# An address with a password can come from the environment or a file instead.
# source_env = "TABLE_CAMERA"
# source_file = "camera-address"
# Who signed an rtsps:// or https:// camera's certificate. Default: the system's authorities.
# ca_file = "camera-ca.pem"
# Default: layout.toml in the data folder, which the calibration page writes.
# layout = "layout.toml"
# What `table-controller fit` learnt from recordings. The table starts from it, and goes on learning.
# habits = "habits.toml"
# Whether a card laid sideways means a double.
# sideways_is_double = true
# false: back bettors follow a split or a double unless the dealer keys otherwise, and nobody is asked.
# ask_back_bettors = true
# The most disk space that evidence pictures may take.
# evidence_budget_mb = 5000

[side_cameras]
# Up to two low cameras that read the stakes, each under a name of your own.
# Each takes source, source_env, source_file and ca_file, as [camera] does.
# left = { source = "/dev/video-left" }
# right = { source = "/dev/video-right" }

[broker]
# mqtts:// is TLS. With no address, the table starts a broker of its own on loopback.
# url = "mqtts://broker.example:8883"
# prefix = "casino"
# The access list in hardware/ calls this user table.ID.
# username = "table.table-1"
# Give the password in one of these three ways.
# password_file = "broker-password"
# password_env = "TABLE_BROKER_PASSWORD"
# password = "in this file"
# The authority that signed the broker's certificate. Default: those that this computer trusts.
# ca_file = "ca.pem"
# Only for a broker that asks its clients for certificates.
# certificate_file = "table.pem"
# key_file = "table.key"

[floor]
# With the floor's public key, from its Fleet page, the table takes its staff, limits and rules from there.
# key = "MCowBQYDK2VwAyEA/cnm5IGkYxeCGPypxVv8+CdXSM43swU6MHRCffDf0z8="

[web]
# The display and the console. For a console on another device, listen on its network and use TLS.
# host = "0.0.0.0"
port = 8080
# The names by which browsers reach the table.
# hosts = ["table-1.example"]
# tls_cert = "web.pem"
# tls_key = "web.key"

[display]
# How money is written.
# locale = "en"
# The display's words in another language.
# texts = "texts.toml"
"""


def write_out(values: Mapping[str, object], template: str = _TEMPLATE, only_these: bool = False) -> str:
    """The template, with `values` set by dotted key, as `table.id`. With `only_these`, its own are not."""
    lines, section = [], ""
    for line in template.splitlines():
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            section = heading[1]
        setting = re.match(r"(?:# )?(\w+) = ", line)
        if setting and (key := f"{section}.{setting[1]}") in values:
            # JSON's strings, numbers and lists are TOML's too.
            line = f"{setting[1]} = {json.dumps(values[key], ensure_ascii=False)}"
        elif only_these and section and re.match(r"\w", line):
            line = f"# {line}"
        elif only_these and line == "[shoe]" and "shoe.format" not in values:
            line = "# [shoe]"
        lines.append(line)
    section = ""
    for dotted, value in sorted(values.items()):
        camera, _, key = dotted.rpartition(".")
        if camera.startswith("side_cameras."):
            lines += [] if camera == section else ["", f"[{(section := camera)}]"]
            lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"
