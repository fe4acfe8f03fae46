from typer.testing import CliRunner

from table_controller.access.staff import Person, Role, Staff
from table_controller.cli.main import build_app


def test_a_new_pin_keeps_the_role_and_the_name_unless_others_are_given(tmp_path):
    def add(pin, *options):
        arguments = ["staff", "add", "1", "--data", str(tmp_path), *options]
        assert CliRunner().invoke(build_app(("staff",)), arguments, input=pin).exit_code == 0
        return Staff(tmp_path / "staff.json").check("1", pin, 0)

    assert add("1111") == Person(id="1", name="1", role=Role.DEALER)
    add("2222", "--role", "supervisor", "--name", "Supervisor 1")
    assert add("3333") == Person(id="1", name="Supervisor 1", role=Role.SUPERVISOR)
    assert add("4444", "--role", "dealer") == Person(id="1", name="Supervisor 1", role=Role.DEALER)
