import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.vision.layout import MAX_BOXES, Layout, Mask, View, default_layout
from table_controller.vision.layout_file import LayoutError, load_layout, save_layout

LAYOUT = default_layout()
BY_HAND = """\
version = 1

[view]
felt_mm = [[0, 0], [1000, 0], [1000, 600], [0, 600]]
picture = [[0.1, 0], [0.9, 0], [1, 1], [0, 1]]

[dealer]
outline_mm = [[200, 50], [800, 50], [800, 200], [200, 200]]
anchor_mm = [700, 120]

[[boxes]]
number = 1
outline_mm = [[350, 220], [650, 220], [650, 500], [350, 500]]
anchor_mm = [500, 440]
circle_mm = [500, 550]

[[masks]]
name = "café logo"
outline_mm = [[0, 0], [100, 0], [100, 100]]
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "layout.toml").write_bytes(text.encode(encoding))
    return load_layout(tmp_path / "layout.toml")


@pytest.mark.parametrize("count", range(1, MAX_BOXES + 1))
def test_boxes_run_from_the_dealers_left_and_lie_in_the_picture(count):
    layout = default_layout(count)
    places = [layout.to_picture(*box.circle_mm) for box in layout.boxes]
    assert places == sorted(places, reverse=True) and len(places) == count
    assert all(0 < x < 1 and 0 < y < 1 for x, y in places)


def test_a_box_has_room_for_four_split_hands_and_a_long_cascade():
    for box in LAYOUT.boxes:
        for across, along in [(-108, 0), (108, 0), (-100, 70), (100, 70), (60, 275)]:
            assert LAYOUT.zone_at(*box.to_felt(across, along)) == box.number


def test_across_grows_in_dealing_order_and_along_towards_the_dealer():
    assert LAYOUT.boxes[0].to_local(*LAYOUT.boxes[1].anchor_mm)[0] > 0
    assert LAYOUT.boxes[0].to_local(900, 60) == pytest.approx((0, 700), abs=0.5)


def test_masks_and_the_open_felt_are_no_zone():
    printed = Mask(name="printed ace", outline_mm=((880, 500), (920, 500), (920, 560), (880, 560)))
    assert LAYOUT.zone_at(900, 530) == 4
    assert LAYOUT.model_copy(update={"masks": (printed,)}).zone_at(900, 530) is None
    assert LAYOUT.zone_at(900, 990) is None


@given(st.floats(0, 1800), st.floats(0, 1000), st.sampled_from([0, 0.1, 0.5]))
def test_coordinates_go_there_and_back(x, y, barrel):
    corners = (0.9, 0.95), (0.1, 0.9), (0.2, 0.1), (0.85, 0.05)
    view = View(felt_mm=LAYOUT.view.felt_mm, picture=corners, barrel=barrel)
    layout, box = LAYOUT.model_copy(update={"view": view}), LAYOUT.boxes[1]
    assert layout.to_felt(*layout.to_picture(x, y)) == pytest.approx((x, y), abs=1e-6)
    assert box.to_felt(*box.to_local(x, y)) == pytest.approx((x, y), abs=1e-6)


def test_barrel_bows_the_edges_out_and_leaves_the_four_points_where_they_were_seen():
    view = View(**LAYOUT.view.model_dump() | {"barrel": 0.2})
    xs, ys = view.to_picture(np.array([0, 900, 1800]), np.zeros(3))
    assert xs == pytest.approx([0, 0.5, 1])
    assert ys == pytest.approx([0, -0.084, 0], abs=0.001)


def test_a_saved_layout_loads_equal_and_keeps_the_one_before(tmp_path):
    odd = Mask(name='"quoted" \\ ♠ 🂡', outline_mm=((0, 0), (9, 0), (9, 9)))
    changed, path = Layout(**{**dict(LAYOUT), "masks": (odd,)}), tmp_path / "new" / "layout.toml"
    save_layout(LAYOUT, path)
    save_layout(changed, path)
    assert load_layout(path) == changed
    assert load_layout(tmp_path / "new" / "layout.toml.previous") == LAYOUT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_layout_written_by_hand_loads_as_windows_saves_it(tmp_path, encoding):
    layout = load(tmp_path, BY_HAND.replace("\n", "\r\n"), encoding)
    assert (layout.zone_at(500, 300), layout.masks[0].name) == (1, "café logo")
    assert layout.to_picture(1000, 0) == pytest.approx((0.9, 0))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("version = 1", "version = 2", "needs a newer table-controller"),
        ("version = 1", "", "no `version = 1` line"),
        ("circle_mm", "circel_mm", "boxes #1 circel_mm is not a setting"),
        ("number = 1", "number = 2", "numbered 1, 2, 3"),
        ("[500, 440]", "[500, 900]", "box 1's first card"),
        ("[500, 440]", "[500, nan]", "boxes #1 anchor_mm #2"),
        ("[0.1, 0], [0.9, 0]", "[0.9, 0], [0.1, 0]", "four-sided shape"),
        ("[0.1, 0], [0.9, 0], [1, 1], [0, 1]", "[0.9, 0], [0.1, 0], [0, 1], [1, 1]", "mirror image"),
        ("[0.1, 0], [0.9, 0]", "[192, 0], [1728, 0]", "view picture #1 #1: .* fractions"),
        ("[0.1, 0], [0.9, 0], [1, 1], [0, 1]", "[0, 0], [1, 0], [1, 1]", "at least 4"),
        ("[view]", "[view]\nbarrel = 12", "view barrel: .* 0.5"),
        ("[0, 1]]", "[-2, 1]]\nbarrel = 0.3", "nearer to the picture"),
        ("[view]", "[view", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, old, new, said):
    with pytest.raises(LayoutError, match=said):
        load(tmp_path, BY_HAND.replace(old, new))


def test_a_file_that_cannot_be_read_or_written_is_named(tmp_path):
    with pytest.raises(LayoutError, match="cannot be read"):
        load_layout(tmp_path / "none.toml")
    (tmp_path / "file").touch()
    with pytest.raises(LayoutError, match="Cannot write"):
        save_layout(LAYOUT, tmp_path / "file" / "layout.toml")
