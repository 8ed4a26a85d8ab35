import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.lab.tuning.labels import labels_of

CVAT = "1,1,10.5,20.0,8.0,9.0,1,1,1.0\n1,2,50,60,8,9,1,1,1.0\n3,1,12,20,8,9,1,1,1.0\n"
PEOPLE = {1: {1: Box(10.5, 20, 8, 9), 2: Box(50, 60, 8, 9)}, 3: {1: Box(12, 20, 8, 9)}}


def read(folder, text, name="day.1.labels.txt"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return labels_of(folder / "day.1.mp4")


@pytest.mark.parametrize(
    "text",
    [
        CVAT,
        "sep=;\n" + CVAT.replace(",", ";"),
        "id,frame,left,top,width,height,\n1,1,10.5,20,8,9,\n2,1,50,60,8,9,\n1,3,12,20,8,9,",
        CVAT.replace(",", ";").replace(".", ","),
        CVAT.replace(",", "\t").encode("utf-16"),
        CVAT.replace(",", ",\t"),
        '"frame";"id";"left";"top";"width";"height"\n' + CVAT.replace(",", ";"),
        "\ufeff" + CVAT.replace("\n", "\r\n") + ",,,,\r\n",
        "\nFrame, ID, left, top, width, height\n" + CVAT.replace(",", ", "),
    ],
)
def test_a_mot_export_is_read_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == PEOPLE


def test_a_box_to_ignore_is_no_person_to_find(tmp_path):
    assert read(tmp_path, "1,0,1,2,3,4,0,1,1.0") == {1: {-1: Box(1, 2, 3, 4)}}


def test_a_header_alone_says_that_nobody_was_there(tmp_path):
    assert read(tmp_path, "frame,id,left,top,width,height") == {}


def test_a_folder_has_its_labels_beside_it(tmp_path, monkeypatch):
    (tmp_path / "day.1").mkdir()
    (tmp_path / "day.1.labels.txt").write_text(CVAT)
    monkeypatch.chdir(tmp_path / "day.1")
    assert labels_of(tmp_path.relative_to(tmp_path)) == PEOPLE


def test_one_box_a_frame_is_one_person(tmp_path):
    boxes = read(tmp_path, "[[1, 2, 3, 4], null, [2, 2, 3, 4]]", "day.1.boxes.json")
    assert boxes == {1: {1: Box(1, 2, 3, 4)}, 3: {1: Box(2, 2, 3, 4)}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CVAT.replace(",", "|"), "line 1: expected frame,id"),
        ("", "is empty"),
        ("1;1;1.050;2,5;8;9", "points and with commas"),
        ('1,1,"1,050",2,8,9', "line 1: left"),
        ("0,1,1,1,1,1", "line 1: frame"),
        ("1,1,1,1,nan,1", "line 1: width"),
        ("1,-1,1,1,1,1", "as tracks"),
        (CVAT + "3,1,1,1,1,1,1,1", "line 4: frame 3 has id 1 twice"),
        (CVAT + "3,7,1,1,1,1,1,2", "keep only the people"),
        (CVAT.encode() + b"\xe9", "UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_a_flight_with_no_labels_is_not_taken_for_an_empty_one(tmp_path):
    with pytest.raises(InputError, match=r"day\.labels\.txt"):
        labels_of(tmp_path / "day.mp4")
