import pytest

from table_controller.access.staff import AccessError, Role, Staff
from table_controller.access.throttle import MAX_NAMES, Throttle


@pytest.fixture
def staff(tmp_path):
    staff = Staff(tmp_path / "staff.json")
    staff.enrol("D1", "Dealer 1", Role.DEALER, "48271905")
    return staff


def test_a_pin_is_checked_and_never_stored(staff, tmp_path):
    assert staff.check("D1", "48271905", 0).name == "Dealer 1"
    path = tmp_path / "staff.json"
    assert "48271905" not in path.read_text()
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("staff_id", "pin"), [("D1", "0000"), ("D2", "48271905"), ("D2", "nobody"), ("", "")]
)
def test_a_wrong_pin_and_a_wrong_id_look_alike(staff, staff_id, pin):
    with pytest.raises(AccessError, match="Wrong id or PIN"):
        staff.check(staff_id, pin, 0)


def test_guessing_locks_even_the_right_pin_for_a_while(staff):
    for _ in range(5):
        with pytest.raises(AccessError, match="Wrong"):
            staff.check("D1", "0000", 0)
    with pytest.raises(AccessError, match="Too many"):
        staff.check("D1", "48271905", 14)
    assert staff.check("D1", "48271905", 16).id == "D1"


def test_a_flood_of_names_unlocks_nobody():
    throttle = Throttle()
    for _ in range(5):
        throttle.attempt("D1", 0)
    for number in range(MAX_NAMES + 5):
        throttle.attempt(str(number), 1)
    assert throttle.attempt("D1", 2) > 0


def test_removal_takes_effect_at_a_running_table(staff, tmp_path):
    assert staff.person("D1")
    Staff(tmp_path / "staff.json").remove("D1")
    assert staff.people() == []


@pytest.mark.parametrize(
    ("staff_id", "name", "pin"),
    [("a b", "A", "1234"), ("A", "A", "123"), ("A", "A", "12ab"), ("A", "A\nB", "1234")],
)
def test_bad_enrolments_are_refused(staff, staff_id, name, pin):
    with pytest.raises(AccessError):
        staff.enrol(staff_id, name, Role.DEALER, pin)
    assert len(staff.people()) == 1
