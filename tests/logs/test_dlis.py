import struct
import sys

import numpy as np
import pytest
from dlisio import dlis
from dliswriter import DLISFile
from PIL import Image

from inpaintkit import fill_file

NULL = -999.25


def write_dlis(path, channels, record_length=8192, null=None, upwards=False):
    file = DLISFile(max_record_length=record_length)
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", well_name="Synthetic", file_set_number=1)
    if null is not None:
        logical.add_parameter("NULL", values=[null])
    depths = 1000 + np.arange(len(next(iter(channels.values())))) * (-0.25 if upwards else 0.25)
    added = [logical.add_channel("TDEP", data=depths, units="m")]
    added += [logical.add_channel(name, data=values) for name, values in channels.items()]
    logical.add_frame("MAIN", channels=added, index_type="BOREHOLE-DEPTH")
    file.write(path, output_chunk_size=2**20)
    return path


def curves(path, logical_file=0):
    with dlis.load(path) as files:
        return files[logical_file].frames[0].curves()


def on_tape(data):
    """Enclose the label and each visible record in tape marks."""
    pieces, position = [data[:80]], 80
    while position < len(data):
        pieces.append(data[position : position + struct.unpack_from(">H", data, position)[0]])
        position += len(pieces[-1])
    tape, previous = b"", 0
    for piece in [*pieces, b"", b""]:
        tape, previous = tape + struct.pack("<III", not piece, previous, len(tape) + 12 + len(piece)) + piece, len(tape)
    return tape


@pytest.mark.parametrize(
    ("dtype", "record_length", "wrapper"),
    [("f4", 8192, bytes), ("f4", 102, bytes), ("f8", 150, bytes), ("i2", 62, bytes), ("f4", 102, on_tape)],
)
def test_only_the_gaps_of_turning_pads_change(dtype, record_length, wrapper, beds, fill, tmp_path):
    values, gaps = beds(140, 64)  # frame numbers grow to two bytes at 128
    values, null = (values * 1000).astype(dtype), -9999 if dtype == "i2" else NULL
    others = {"GR": np.full(140, NULL, "f4"), "FLAG": np.ones(140, "u1")}

    def write(name, image):
        path = write_dlis(tmp_path / name, {"CALI": np.ones(140), "FMI": image, **others}, record_length)
        path.write_bytes(wrapper(path.read_bytes()))
        return path

    source = write("well.DLIS", np.where(gaps, null, values).astype(dtype))
    output, _ = fill(source)

    filled = curves(output)["FMI"]
    assert np.array_equal(filled[~gaps], values[~gaps])
    assert np.abs(filled - values)[gaps].mean() < 30
    # Byte for byte what the writer makes of the filled values, once its own time stamp is set aside.
    before, after, wanted = (np.fromfile(each, "u1") for each in (source, output, write("wanted.dlis", filled)))
    header = 1 + np.flatnonzero(before != after)[0] - 8
    assert np.array_equal(after[:header], before[:header])
    assert np.array_equal(after[header:], wanted[header:])
    assert np.array_equal(Image.open(tmp_path / "filled.DLIS.FMI.mask.png"), gaps)


def test_channels_are_listed_and_one_or_several_are_picked(beds, fill, refusal, tmp_path):
    values, gaps = beds()
    image = np.where(gaps, NULL, values)
    source = write_dlis(tmp_path / "well.dlis", {"FMI_DYN": image, "FMI_STAT": image, "AMP": image})
    assert "FMI_DYN, FMI_STAT, AMP" in refusal(source)
    assert "no image named 'GR'" in refusal(source, "--channel", "GR")

    def with_nulls(path):
        return [name for name in ("FMI_DYN", "FMI_STAT", "AMP") if (curves(path)[name] == NULL).any()]

    assert with_nulls(fill(source, "--channel", "amp,FMI_DYN")[0]) == ["FMI_STAT"]
    assert with_nulls(fill(source, "--channel", "all")[0]) == []
    fill_file(source, tmp_path / "python.dlis", channel="FMI_DYN", model="telea")
    assert with_nulls(tmp_path / "python.dlis") == ["FMI_STAT", "AMP"]


def test_a_repeat_pass_is_told_from_the_main_one(beds, fill, refusal, tmp_path):
    values, gaps = beds()
    source = write_dlis(tmp_path / "well.dlis", {"FMI": np.where(gaps, NULL, values)})
    source.write_bytes(source.read_bytes() + source.read_bytes()[80:])
    assert "FMI@1, FMI@2" in refusal(source, "--channel", "FMI")
    output, _ = fill(source, "--channel", "FMI@2")
    assert [(curves(output, number)["FMI"] == NULL).sum() for number in (0, 1)] == [gaps.sum(), 0]


def test_sector_curves_a_declared_null_and_depths_that_fall(beds, fill, tmp_path):
    values, gaps = beds(columns=16)
    sectors = {f"RHO{number}": np.where(gaps, -1.0, values)[:, number].copy() for number in np.roll(range(16), 5)}
    output, _ = fill(write_dlis(tmp_path / "well.dlis", sectors, null=-1.0, upwards=True), "--depth", "995:1000")
    filled = np.column_stack([curves(output)[f"RHO{number}"] for number in range(16)])
    assert np.abs(filled - values)[:21].max() < 0.1
    assert np.array_equal(filled[21:] == -1, gaps[21:])


def test_a_copy_that_reads_back_wrong_is_dropped(beds, refusal, tmp_path, monkeypatch):
    values, gaps = beds()
    monkeypatch.setattr("inpaintkit_plugins.borehole.formats.records.Records.overwrite", lambda *_: None)
    assert "did not read back" in refusal(write_dlis(tmp_path / "well.dlis", {"FMI": np.where(gaps, NULL, values)}))


@pytest.mark.parametrize(("before", "byte"), [(b"p\0\0\x04TDEP%\x14", 235), (b"p\0\0\x04TDEP%", 7)])
def test_a_damaged_header_is_refused_even_if_it_crashes_the_parser(before, byte, beds, refusal, tmp_path):
    source = write_dlis(tmp_path / "well.dlis", {"FMI": beds(6, 16)[0]})
    data = bytearray(source.read_bytes())
    data[data.index(before) + len(before)] = byte
    source.write_bytes(data)
    assert "not a whole, readable DLIS" in refusal(source)


def test_files_that_cannot_be_filled_are_refused(beds, refusal, tmp_path, monkeypatch):
    source = write_dlis(tmp_path / "well.dlis", {"FMI": beds()[0]})
    assert "--max-megapixels" in refusal(source, "--max-megapixels", 0.001)
    assert "no image" in refusal(write_dlis(tmp_path / "plain.dlis", {"GR": np.ones(9)}))
    for content in source.read_bytes()[:-50], b"not a log at all\n" * 50, b"x":
        source.write_bytes(content)
        assert "not a whole, readable DLIS" in refusal(source)
    monkeypatch.setitem(sys.modules, "dlisio", None)
    assert 'pip install ".[logs]"' in refusal(source)
