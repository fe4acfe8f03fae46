from contextlib import closing

import pytest

from table_controller.floor import roster
from table_controller.floor.database import Database
from table_controller.floor.errors import FloorError
from table_controller.floor.staff_csv import read_staff

PEOPLE = [("0042", "Zoë Müller", "supervisor", "0123"), ("1002", "Dealer 2", None, "")]


@pytest.mark.parametrize(
    "content",
    [
        "id,name,role,pin\n0042,Zoë Müller,supervisor,0123\n1002,Dealer 2,,\n".encode(),
        "id,name,role,pin\n0042,Zoë Müller\0,Supervisor.,0123\n1002,Dealer 2,,\nTotal,2,,0123\n".encode(),
        "sep=;\r\nBadge No.;Name;Role;PIN;\r\n"
        "0042;Zoë Müller;Supervisor;0123;\r\n;;;;\r\n1002,0;Dealer 2\r\n".encode("cp1252"),
        "Staff list\n\nFirst name\tSurname\tEmployee ID\tPIN\tPosition\tPhone\n"
        "Zoë\tMüller\t'0042\t'0123\tSUPERVISOR\t1\nDealer\t2\t1002\n".encode("utf-16"),
        '\ufeff"ID", "Name", "Role", "PIN"\r'
        '"=""0042""", " Zoe\u0308\u00a0Müller ", supervisor, "=""0123"""\r1002.0,Dealer 2'.encode(),
    ],
)
def test_a_list_as_people_save_it(content):
    assert [(each.id, each.name, each.role, each.pin) for each in read_staff(content)] == PEOPLE


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "no headings"),
        (b"1001,Dealer 1,dealer\n", "no headings"),
        (b"PK\x03\x04", "workbook"),
        (b"id,name\n", "lists 0 people"),
        (b"id,name,badge\n1,a,2\n", "could both be the id"),
        (b"id,name\n1,Dealer, 1\n", "line 2 has more cells"),
        (b"id,name,role\n1,a,manager\n", "line 2: the role 'manager'"),
        (b"id,name,pin\n1,a,123\n", "If it began with 0"),
        (b"id,name\n1,a\n1,b\n", "lines 2 and 3"),
        (b"id,name\n" + b"".join(b"%d,a\n" % n for n in range(2001)), "1 to 2000"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_list_that_is_not_understood_says_why(content, advice):
    with pytest.raises(FloorError, match=advice):
        read_staff(content)


def test_an_import_is_all_or_none_and_keeps_what_it_leaves_empty(tmp_path):
    with closing(Database(tmp_path)) as database:

        def imported(text):
            return roster.enrol(database, read_staff(text.encode()), "test", 0)

        def listed():
            with database.reading() as connection:
                return roster.as_text(connection)

        done = imported("id,name,role,pin\n0042,Supervisor 1,supervisor,0123\n7,علی\u200cرضا,,\n")
        assert (done.added, [person.id for person, _ in done.new_pins]) == (2, ["7"])
        before = listed()
        for bad, advice in (
            ("42,Supervisor 1", "may be 0042"),
            ("1.2E+11,a", "line 3: an id is"),
            ("Confidential", "is new and has no name"),
        ):
            with pytest.raises(FloorError, match=advice):
                imported(f"id,name\n8,Dealer 2\n{bad}\n")
        assert imported("id,name\n0042,Supervisor 1\n7,\n").changed == 0 and listed() == before
        imported("id,name\n0042,Supervisor 2\n")
        assert listed() == before.replace("Supervisor 1", "Supervisor 2")
