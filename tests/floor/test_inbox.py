from table_controller.bus.client import Message
from table_controller.floor.inbox import TABLES_IN_A_STEP, Inbox


def test_in_a_crowd_a_table_with_a_flag_goes_first_with_all_that_it_sent_before():
    inbox, tables = Inbox(), [f"T{n}" for n in range(3 * TABLES_IN_A_STEP)]
    for table in tables:
        inbox.offer(table, Message(table, b"earlier"))
    inbox.offer(tables[-1], flag := Message(tables[-1], rb'{"body":"{\"kind\":\"flag\"}"}'))
    assert inbox.is_crowded
    first = inbox.take([])
    assert first[:2] == [Message(tables[-1], b"earlier"), flag] and not inbox.is_crowded
    assert [each.topic for each in first[2:] + inbox.take([]) + inbox.take([])] == tables[:-1]
